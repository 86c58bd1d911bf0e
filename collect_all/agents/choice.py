"""The collector that a desk asks for."""

from collect_all.collect.collectors import CodeCollector, Collector
from collect_all.desk.agents import Agent


def collector_for(settings: Agent) -> Collector:
    if settings.kind == "model":
        from collect_all.agents.model import ModelCollector

        return ModelCollector()
    if settings.kind == "command":
        from collect_all.agents.command import CommandCollector

        return CommandCollector()
    return CodeCollector()
