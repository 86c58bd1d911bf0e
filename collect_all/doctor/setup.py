"""The desk's own parts: its template, its calendars, its collector and its writer."""

from collections.abc import Iterator
from datetime import timedelta

from collect_all.base.errors import UsageError
from collect_all.desk.agents import ModelChoice
from collect_all.doctor.check import Check
from collect_all.sources.calendars import calendar_around, calendar_name, closed_days_of
from collect_all.verify.house import require_template
from collect_all.workspace.day import Day
from collect_all.workspace.folder import require_variables

_NOTICE = timedelta(days=30)


def template_checks(day: Day) -> Iterator[Check]:
    if day.template_file:
        try:
            require_template(day)
            yield Check("template", "ok", f"{day.template_file.name} can frame a report")
        except UsageError as error:
            yield Check("template", "fail", str(error))


def calendar_checks(day: Day) -> Iterator[Check]:
    markets = {calendar_name(each.market) for batch in day.desk.prices for each in batch.instruments}
    for market in sorted(markets):
        end = calendar_around(market, day.date + _NOTICE, {}).known_until
        listed = [each for each in closed_days_of(market, day.desk.closed_days) if each > max(end, day.date)]
        if end > day.date + _NOTICE:
            yield Check(f"calendar {market}", "ok", f"known for more than {_NOTICE.days} days")
        elif listed and end < day.date:
            yield Check(f"calendar {market}", "ok", f"it ended on {end}, and closed_days goes on to {listed[-1]}")
        else:
            detail = f"it ends on {end}, and closed_days lists {len(listed)} later holidays"
            remedy = f"List them all as {market} under [closed_days], or upgrade exchange-calendars."
            yield Check(f"calendar {market}", "warn", detail, remedy)


def model_checks(day: Day) -> Iterator[Check]:
    agent = day.desk.agent
    if agent.kind == "command":
        program = day.workspace.program()
        missing = Check("agent", "fail", f"there is no program '{agent.command[0]}'", "Mend [agent] command.")
        yield Check("agent", "ok", f"{program} can be run") if program else missing
    if agent.kind == "model":
        yield _model_check("agent", agent)
    if day.desk.writer:
        yield _model_check("writer", day.desk.writer)


def _model_check(table: str, choice: ModelChoice) -> Check:
    from collect_all.llm.chat import Chat
    from collect_all.llm.endpoint import ModelFailure

    brief = choice.model_copy(update={"max_reply_tokens": 16, "timeout_s": min(choice.timeout_s, 60)})
    try:
        require_variables({choice.api_key_env: f"{table}.api_key_env"} if choice.api_key_env else {})
        with Chat(brief, "This is a test of the connection.", {}) as chat:
            chat.tell("Say OK.")
            chat.reply()
    except (ModelFailure, UsageError) as error:
        return Check(table, "fail", str(error), f"See [{table}] in desk.toml.")
    return Check(table, "ok", f"the model {choice.model} answers")
