"""TQL, Machbase Neo's pipeline language: read, checked, mended and written. It is not run here."""

from tagtalk.render.tql.checking import Checked, check
from tagtalk.render.tql.finding import Found, is_same, scripts_in
from tagtalk.render.tql.mending import Mended, mend

__all__ = ["Checked", "Found", "Mended", "check", "is_same", "mend", "scripts_in"]
