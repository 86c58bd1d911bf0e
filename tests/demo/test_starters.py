"""The starter desk is loaded here and never run: its sources are live."""

import shutil

import pytest

from collect_all.base.resources import packaged
from collect_all.workspace.folder import DESK_FILE, load_workspace


@pytest.fixture
def starter(tmp_path):
    shutil.copy(packaged("templates/starters/new-energy.toml"), tmp_path / DESK_FILE)
    workspace = load_workspace(tmp_path)
    workspace.require_known_markets()
    return workspace.desk


def test_the_starter_covers_the_chain_from_live_sources(starter):
    assert [batch.id for batch in starter.news] == ["lithium", "battery", "vehicles", "solar"]
    assert starter.http.gateway is None
    assert not starter.report.demonstration


def test_nothing_that_can_expire_or_be_suspended_is_required(starter):
    required = [each.name for batch in starter.prices for each in batch.instruments if each.required]
    assert required == ["上证指数", "创业板指"]


def test_every_company_in_the_price_table_is_followed_in_the_news(starter):
    keywords = {keyword for batch in starter.news for keyword in batch.keywords}
    assert {each.name for each in starter.batch("stocks").instruments} <= keywords
