//! The keys of tcc's own declarations, for checks, completion, hover and the reference.

use std::sync::LazyLock;

use crate::engine::options::Table;

pub static TEST: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("keys/test.yaml")));
pub static SUITE: LazyLock<Table> =
    LazyLock::new(|| Table::read(include_str!("keys/suite.yaml")).over(&TEST));
pub static MODEL: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("keys/model.yaml")));
pub static LIST: LazyLock<Table> = LazyLock::new(|| Table::read(include_str!("keys/list.yaml")));
pub static PROJECT: LazyLock<Table> =
    LazyLock::new(|| Table::read(include_str!("keys/project.yaml")));
