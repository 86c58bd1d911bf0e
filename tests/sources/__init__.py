"""Tests of the adapters, the HTTP client and the calendars."""
