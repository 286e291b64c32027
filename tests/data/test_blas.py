from threadpoolctl import threadpool_info, threadpool_limits

from algset.data.blas import one_blas_thread


def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_calls_that_overlap_keep_the_limit_until_the_last_one_ends():
    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = threads()
        second.__exit__(None, None, None)
        assert (during, threads()) == ({1}, {2})
