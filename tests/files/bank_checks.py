from numpy.testing import assert_allclose


def assert_same_items(bank, other, tolerance=1e-12):
    for name in ("slopes", "intercepts", "lower", "upper"):
        assert_allclose(getattr(bank, name), getattr(other, name), atol=tolerance, err_msg=name)
