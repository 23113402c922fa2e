//! The keys of declarations as tables, for checks, completion, hover and the reference.

use std::sync::LazyLock;

use schemars::schema_for;

use crate::configs;
use crate::engine::options::Table;
use crate::plan::keys::{GpuKeys, ListKeys, ModelKeys, ProjectKeys, SuiteKeys, TestKeys};

pub static TEST: LazyLock<Table> = LazyLock::new(|| {
    let mut schema = schema_for!(TestKeys).to_value();
    schema["properties"]["format"]["enum"] = configs::all().map(|format| format.name).collect();
    Table::from_schema(&schema)
});
pub static SUITE: LazyLock<Table> = LazyLock::new(|| table::<SuiteKeys>().over(&TEST));
pub static MODEL: LazyLock<Table> = LazyLock::new(table::<ModelKeys>);
pub static LIST: LazyLock<Table> = LazyLock::new(table::<ListKeys>);
pub static GPU: LazyLock<Table> = LazyLock::new(table::<GpuKeys>);
pub static PROJECT: LazyLock<Table> = LazyLock::new(table::<ProjectKeys>);

fn table<T: schemars::JsonSchema>() -> Table {
    Table::from_schema(schema_for!(T).as_value())
}
