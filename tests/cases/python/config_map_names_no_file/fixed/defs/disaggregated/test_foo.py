import pytest

config_map = {"foo": "test_configs/disagg_config_foo.yaml"}


@pytest.mark.skip_less_device(2)
def test_foo():
    run_disaggregated_test("foo")
