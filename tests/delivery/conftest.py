import pytest

from collect_all.delivery.courier import Courier, Message
from collect_all.store.outbox import postings


@pytest.fixture
def post(desk):
    """Sends lines through the desk's first channel, and gives its outbox entry."""

    def send(lines=("示例综合指数 3,260.00",), *, file=None, again=False):
        day = desk.day()
        channel, report = day.desk.delivery.channels[0], file and day.store.objects.put(file)
        Courier(day, channel, Message("report-1", "日报", lines, lines, report)).deliver(again=again)
        return postings(day.store.ledger)[channel.id, "report-1"]

    return send
