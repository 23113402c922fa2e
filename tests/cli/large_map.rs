//! A config map in a function is evaluated once for all cases, unless they would see it differently.

use crate::support::Folder;

fn harness(body: &str, cases: usize) -> Folder {
    let entry = |number| format!("\"k{number}\": f\"{{root}}/a.yaml\", ");
    let entries: String = (0..cases).map(entry).collect();
    let module = format!(
        "import os, pytest

def get_test_config(key, extra=None):
    root = os.path.dirname(__file__) + '/test_configs'
    config_map = {{{entries}}}
    if extra:
        config_map[extra] = config_map['k0']
    return config_map[key]

@pytest.mark.parametrize('number', range({cases}))
def test_each(number):
    get_test_config(f'k{{number}}')

{body}
"
    );
    let config =
        "cache_transceiver_config: {backend: NIXL}\ncontext_servers: {}\ngeneration_servers: {}";
    let folder = Folder::new();
    folder.write("defs/test_x.py", module).write("defs/test_configs/a.yaml", config);
    folder
}

#[test]
fn a_test_after_many_cases_of_a_large_map_is_still_followed() {
    let folder = harness("def test_last():\n    get_test_config('lost')", 900);
    folder.tcc("check .").exits(1).says("has no key `lost`").omits("are unknown");
}

#[test]
fn what_one_case_adds_to_the_map_is_not_there_for_the_next() {
    let tests = "def test_adds():\n    get_test_config('more', extra='more')\n\n\
                 def test_lacks():\n    get_test_config('more')";
    harness(tests, 2).tcc("check .").exits(1).says("get_test_config('more')").says("1 error");
}
