"""Each channel, as far as it can be tried without sending."""

from collect_all.delivery.carrier import Undelivered
from collect_all.delivery.channels import carrier_of, without_secrets
from collect_all.doctor.check import Check
from collect_all.workspace.day import Day


def channel_checks(day: Day) -> list[Check]:
    checks, delivery = [], day.desk.delivery
    for channel in delivery.channels:
        try:
            checks.append(Check(f"channel {channel.id}", "ok", carrier_of(channel, day.desk.http).probe()))
        except Undelivered as error:
            checks.append(Check(f"channel {channel.id}", "fail", without_secrets(error.receipt.detail, channel)))
    if day.desk.schedule and not delivery.serving("operator", "analyst"):
        remedy = 'Add a channel with audience = "operator".'
        checks.append(Check("channel", "warn", "nobody would hear that a scheduled report was withheld", remedy))
    return checks
