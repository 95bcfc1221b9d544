from concurrent.futures import ThreadPoolExecutor
from queue import Empty, Queue
from threading import Event

import pytest
from fastapi import Depends
from hypothesis import given
from hypothesis import strategies as st

from tagtalk.domain.errors import UsageError
from tagtalk.web.limits import Busy, Limiter, Limits, Rate, in_turn
from tagtalk.web.users import CurrentUser


@given(st.lists(st.floats(0, 30), max_size=60))
def test_a_rate_allows_its_burst_and_its_pace_and_no_more(pauses):
    now, allowed = 0.0, []
    rate = Rate(5, 60, clock=lambda: now)
    for pause in pauses:
        now += pause
        if wait := rate.wait("kim"):
            assert len(allowed) >= 5
            assert wait <= 12
        else:
            rate.spend("kim")
            allowed.append(now)
    for first, start in enumerate(allowed):
        assert len(allowed) - first <= 5 + (now - start) / 12 + 1e-3
    assert rate.wait("lee") == 0
    now += rate.wait("kim")
    assert rate.wait("kim") == 0


def test_one_user_cannot_take_every_place():
    limiter = Limiter(Limits(runs=3, runs_per_user=2))
    first, _ = limiter.start_run("kim"), limiter.start_run("kim")
    with pytest.raises(Busy, match="You have 2"):
        limiter.start_run("kim")
    limiter.start_run("lee")
    with pytest.raises(Busy, match="server is running 3"):
        limiter.start_run("park")
    first.close()
    first.close()  # frees nobody else's place
    limiter.start_run("park")
    with pytest.raises(Busy):
        limiter.start_run("choi")


def test_with_no_accounts_the_one_user_has_the_whole_server():
    limiter = Limiter(Limits(runs=3, runs_per_user=1, questions_per_user_minute=1))
    for _ in range(3):
        limiter.start_run("")
    with pytest.raises(Busy):
        limiter.start_run("")


def test_a_limit_is_set_by_its_name():
    assert Limits.from_settings(["runs-per-user=16"]) == Limits(runs_per_user=16)
    for wrong in ("runs", "runs=0", "runs=-1", "runs=many", "walks=3", "runs=" + "9" * 5000):
        with pytest.raises(UsageError, match="runs-per-user"):
            Limits.from_settings([wrong])


def test_a_users_panels_wait_their_turn_and_hold_up_nobody_else(serve, pump_file):
    site, drawing, done = serve(pump_file, limits=Limits(panels_per_user=1)), Queue(), Event()

    @site.app.get("/panel", dependencies=[Depends(in_turn)])
    def panel(user: CurrentUser):
        drawing.put(user.name)
        done.wait(30)

    kim, lee = site.user("kim"), site.user("lee")
    with ThreadPoolExecutor(4) as threads:
        asked = [threads.submit(user.http.get, "/panel") for user in (kim, kim, kim, lee)]
        assert {drawing.get(timeout=30), drawing.get(timeout=30)} == {"kim", "lee"}
        with pytest.raises(Empty):
            drawing.get(timeout=0.2)
        done.set()
    assert [one.result().status_code for one in asked] == [200] * 4
