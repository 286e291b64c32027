import numba.core.caching

from algset.polynomials.arrays import kernel


def test_a_kernel_works_where_no_folder_can_hold_its_cache(monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(lambda x: 2 * x)(21) == 42
