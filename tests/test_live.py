import threading
from types import SimpleNamespace

from surefoot.cli.live import LiveTable
from surefoot.engine.budget import Budget


def test_the_table_is_drawn_while_a_fact_is_being_recorded():
    run = SimpleNamespace(iteration=SimpleNamespace(lock=threading.RLock()), budget=Budget(), until=None, units={})

    def watch():
        with LiveTable().watching(run):
            pass

    with run.iteration.lock:
        (drawing := threading.Thread(target=watch)).start()
        drawing.join(30)
        assert not drawing.is_alive()
