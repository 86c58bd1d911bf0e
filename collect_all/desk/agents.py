"""The keys of desk.toml that choose a collector or a model."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from collect_all.desk.fields import AnyCase, Line, VariableName, WebAddress
from collect_all.desk.settings import Settings

_ADDRESSES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}


class ModelChoice(Settings):
    model: Line | None = None
    base_url: WebAddress | None = None
    api_key_env: VariableName | None = None
    provider: Annotated[Literal["openai", "anthropic"], AnyCase] | None = None
    max_tokens: int = Field(400_000, ge=1000)
    max_reply_tokens: int = Field(4096, ge=16)
    timeout_s: float = Field(600, gt=0, le=86_400)

    @property
    def speaks_anthropic(self) -> bool:
        if self.provider:
            return self.provider == "anthropic"
        return "anthropic" in self.base_url if self.base_url else (self.model or "").startswith("claude")

    @property
    def address(self) -> str:
        return self.base_url or _ADDRESSES["anthropic" if self.speaks_anthropic else "openai"]

    def _require_endpoint(self) -> None:
        if not self.model:
            raise ValueError("model is missing.")
        # Guessing the address would send one vendor's key to another.
        if not (self.base_url or self.provider or self.speaks_anthropic):
            raise ValueError('base_url is missing. For OpenAI itself, say provider = "openai".')


class Agent(ModelChoice):
    kind: Annotated[Literal["code", "model", "command"], AnyCase] = "code"
    command: list[str] = []
    corroborate: bool = False
    fallback: Annotated[Literal["code"], AnyCase] | None = None
    max_tries: int = Field(3, ge=1, le=10)
    max_refusals: int = Field(5, ge=1, le=20)
    max_searches: int = Field(10, ge=0, le=80)
    max_repeats: int = Field(4, ge=0, le=20)

    @model_validator(mode="after")
    def _kind_has_its_keys(self) -> Self:
        if self.kind == "model":
            self._require_endpoint()
        elif self.kind == "command" and not any(self.command[:1]):
            raise ValueError('kind = "command" needs command, a list of arguments.')
        elif "kind" not in self.model_fields_set and (self.model or self.command):
            raise ValueError('kind is missing. Say kind = "model", "command" or "code".')
        return self


class Writer(ModelChoice):
    max_tries: int = Field(3, ge=1, le=10)

    @model_validator(mode="after")
    def _names_a_model(self) -> Self:
        self._require_endpoint()
        return self
