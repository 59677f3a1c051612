import threading

import pytest

from biocore.parallel import thread_map


@pytest.mark.parametrize(("n_jobs", "stays"), [(1, True), (2, False)])
def test_one_job_also_holds_for_maps_inside_the_work(n_jobs, stays):
    def threads_used(_):
        return set(thread_map(lambda _: threading.get_ident(), range(4), 2))

    (used,) = thread_map(threads_used, ["the only item"], n_jobs)
    assert (used == {threading.get_ident()}) is stays
