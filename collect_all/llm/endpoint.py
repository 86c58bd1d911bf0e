"""A desk's model settings as a pydantic-ai model, and its failures in plain words."""

import os
import re

from pydantic_ai import exceptions
from pydantic_ai.models import Model

from collect_all.base.errors import CollectAllError
from collect_all.base.secrets import hide, public_url, secrets_in
from collect_all.base.text import excerpt
from collect_all.desk.agents import ModelChoice

_NO_SUCH_MODEL = re.compile(r"model.{0,40}(not exist|not found)|invalid model|模型不存在", re.IGNORECASE)


class ModelFailure(CollectAllError):
    rule = "model_failed"

    def __init__(self, message: str, *, lasting: bool = False) -> None:
        """`lasting`: nothing else that this run asks of the model would fare better."""
        super().__init__(message)
        self.lasting = lasting


def secrets_of(choice: ModelChoice) -> list[str]:
    return [_key(choice), *secrets_in(choice.address)]


def _key(choice: ModelChoice) -> str:
    # Never None: the library would then send whichever key it finds in the environment to this endpoint.
    return os.environ.get(choice.api_key_env or "", "").strip() or "none"


def model_of(choice: ModelChoice) -> Model:
    name = choice.model or ""
    if choice.speaks_anthropic:
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        address = choice.address.rstrip("/").removesuffix("/v1")  # its client adds the version
        return AnthropicModel(name, provider=AnthropicProvider(api_key=_key(choice), base_url=address))
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    # Compatible servers know the older name of the reply limit, and not strict tool schemas.
    own = "api.openai.com" in choice.address
    profile = OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=own, openai_supports_strict_tool_definition=False
    )
    provider = OpenAIProvider(base_url=choice.address, api_key=_key(choice))
    return OpenAIChatModel(name, provider=provider, profile=profile)


def failure_of(error: Exception, choice: ModelChoice) -> ModelFailure:
    status, where = getattr(error, "status_code", None), public_url(choice.address)
    if status in (401, 403):
        key = f"the key in {choice.api_key_env}" if choice.api_key_env else "a request without a key; set api_key_env"
        return ModelFailure(f"Bad key: {where} refused {key} (HTTP {status}).", lasting=True)
    if (
        status == 404
        or (status == 400 and _NO_SUCH_MODEL.search(str(error)))
        or isinstance(error, exceptions.ModelNotFoundError)
    ):
        return ModelFailure(f"Unknown model: {where} has no '{choice.model}'. Check model and base_url.", lasting=True)
    if status == 402 or isinstance(error, exceptions.ModelQuotaExceededError):
        return ModelFailure(f"No credit: the account at {where} has used up its quota.", lasting=True)
    if status == 429:
        return ModelFailure(f"Rate limit: {where} still answered HTTP 429 after retries. Try later.", lasting=True)
    if isinstance(error, TimeoutError | exceptions.ModelTimeoutError):
        return ModelFailure("The model's time ran out before it answered. Raise timeout_s, or choose a faster model.")
    if isinstance(error, exceptions.ModelConnectionError):
        return ModelFailure(f"The model at {where} could not be reached.", lasting=True)
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return ModelFailure(f"The work does not fit the context of '{choice.model}'.")
    detail = excerpt(hide(str(error), secrets_of(choice)), 200)
    return ModelFailure(f"The model at {where} gave no usable answer: {detail}")
