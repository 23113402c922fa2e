//! What each name refers to.

use crate::syntax::ast::Name;
use crate::text::Span;
use crate::value::Text;

/// Every declared name, with the places that use it.
#[derive(Debug, Default)]
pub struct Index {
    pub symbols: Vec<Symbol>,
}

#[derive(Debug)]
pub struct Symbol {
    pub name: Text,
    pub kind: SymbolKind,
    pub span: Span,
    /// For a local, where it can be named.
    pub scope: Option<Span>,
    pub uses: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Model,
    List,
    Constant,
    Profile,
    Suite,
    /// A test whose name is spelt out, or one of a loop that a `use` names. Its spans take in the
    /// quotes, where there are any.
    Test,
    /// A loop variable, a parameter, or a `let` in a block.
    Local,
}

impl SymbolKind {
    pub fn name(self) -> &'static str {
        ["model", "list", "constant", "profile", "suite", "test", "variable"][self as usize]
    }
}

impl Index {
    /// Adds a symbol, and returns its position.
    pub(super) fn add(&mut self, name: &Name, kind: SymbolKind, scope: Option<Span>) -> usize {
        let Name { text: name, span } = name.clone();
        self.symbols.push(Symbol { name, kind, span, scope, uses: Vec::new() });
        self.symbols.len() - 1
    }

    /// The profiles and models that nothing names.
    pub fn unused(&self) -> Vec<(&'static str, Text, Span)> {
        let unused = self.symbols.iter().filter(|symbol| {
            symbol.uses.is_empty() && matches!(symbol.kind, SymbolKind::Model | SymbolKind::Profile)
        });
        unused.map(|symbol| (symbol.kind.name(), symbol.name.clone(), symbol.span)).collect()
    }
}
