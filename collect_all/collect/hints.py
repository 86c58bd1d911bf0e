"""Advice to an agent. Each describes an action, and holds no topic word or example that could be run as a search."""

from collect_all.llm.envelope import CLOSING, OPENING

NOTHING_NEW = "That was asked before, and this is its first answer. Repeating a call ends the try. Go on to save."
NO_SEARCH = "These sources cannot be searched, so all their hits are here already. Go on to save."
BUDGET_SPENT = "The allowance for searching is spent, and this one was not sent. Save what you have."
ECHO = "That repeats an automatic message, and was not sent. Use the words of the batch, or go on to save."
AFTER_FETCH = "Decide on each item, then save."

HINTS = (NOTHING_NEW, NO_SEARCH, BUDGET_SPENT, ECHO, AFTER_FETCH, OPENING, CLOSING)
