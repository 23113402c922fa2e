//! The tree of a spec file. Chains of operators, members and `else if` are flat lists, so the
//! depth of the tree is that of its brackets. Comments stay in the text, found by [`super::lexer`].

use crate::text::Span;
use crate::value::{Key, Text, Value};

#[derive(Debug, Default)]
pub struct File {
    pub declarations: Vec<Declaration>,
    /// The statements that syntax errors cost, in order.
    pub lost: Vec<Span>,
    /// The names that those may have declared, so that their uses draw no second error.
    pub lost_names: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Text,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Project(Definition),
    Model(Definition),
    List(Definition),
    Suite(Definition),
    Profile(Definition),
    Test(TestBlock),
    Let(LetBinding),
    For(Loop),
    If(Conditional<Declarations>),
}

/// A named block. Only profiles have parameters, and the name of a project is its keyword.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct TestBlock {
    /// A string expression; a bare name is a literal one.
    pub name: Expression,
    pub suite: Option<Name>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct LetBinding {
    pub name: Name,
    pub value: Expression,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub variables: Vec<Name>,
    pub rows: Expression,
    pub body: Declarations,
}

/// The body of a top-level `for` or `if`.
#[derive(Clone, Debug)]
pub struct Declarations {
    pub declarations: Vec<Declaration>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Conditional<Body> {
    pub arms: Vec<(Expression, Body)>,
    pub otherwise: Option<Body>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Box<[Statement]>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Set {
        path: Path,
        value: Expression,
    },
    /// `+=`.
    Add {
        path: Path,
        items: Expression,
    },
    Within {
        path: Path,
        body: Block,
    },
    /// `name: type`, which declares a suite's required param.
    Declare {
        path: Path,
        kind: Name,
    },
    Unset {
        path: Path,
    },
    /// `use` with a name, which is that of a profile, or else of a test.
    Use {
        name: Name,
        arguments: Box<[Expression]>,
    },
    /// `use` with a string, which names a test.
    UseTest {
        name: Expression,
    },
    Let(LetBinding),
    If(Box<Conditional<Block>>),
    Assert {
        condition: Expression,
        message: Box<Expression>,
    },
    Allow {
        rule: Name,
        /// The one setting that it is for.
        at: Option<Path>,
        reason: Box<Expression>,
    },
}

/// Dotted keys; never empty.
pub type Path = Box<[Segment]>;

#[derive(Clone, Debug)]
pub struct Segment {
    pub kind: SegmentKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum SegmentKind {
    /// A bare word: the only kind of key that can be a shorthand.
    Word(Key),
    /// A plain string or an int.
    Quoted(Key),
    /// A string with expressions in it.
    Computed(Box<Expression>),
}

impl Segment {
    /// The key, unless it has to be evaluated.
    pub fn key(&self) -> Option<&Key> {
        match &self.kind {
            SegmentKind::Word(key) | SegmentKind::Quoted(key) => Some(key),
            SegmentKind::Computed(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    Scalar(Value),
    /// A string with expressions in it; its plain parts are scalars.
    Template(Box<[Expression]>),
    List(Box<[Expression]>),
    Map(Box<[(Segment, Expression)]>),
    Name(Text),
    Call(Box<Name>, Box<[Expression]>),
    Access(Box<Expression>, Box<[Step]>),
    Negate(Box<Expression>),
    Not(Box<Expression>),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expression>, Box<[(Operator, Expression)]>),
    /// `a if b else c if d else e`: pairs of condition and value, then the last value.
    Choice(Box<[(Expression, Expression)]>, Box<Expression>),
    /// Stands where a syntax error was reported.
    Invalid,
}

#[derive(Clone, Debug)]
pub enum Step {
    Member(Name),
    Index(Expression),
}

impl Step {
    pub fn index(&self) -> Option<&Expression> {
        if let Self::Index(index) = self { Some(index) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Operator {
    Or,
    And,
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    NotEqual,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    LessOrEqual,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    GreaterOrEqual,
    In,
    #[strum(serialize = "not in")]
    NotIn,
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    #[strum(serialize = "/")]
    Divide,
    #[strum(serialize = "//")]
    FloorDivide,
    #[strum(serialize = "%")]
    Remainder,
}

impl File {
    /// Visits every declaration, those inside `for` and `if` too.
    pub fn for_each_declaration<'a>(&'a self, visit: &mut impl FnMut(&'a Declaration)) {
        fn walk<'a>(declarations: &'a [Declaration], visit: &mut impl FnMut(&'a Declaration)) {
            for declaration in declarations {
                visit(declaration);
                match declaration {
                    Declaration::For(repeat) => walk(&repeat.body.declarations, visit),
                    Declaration::If(choice) => {
                        choice.bodies().for_each(|body| walk(&body.declarations, visit))
                    }
                    _ => {}
                }
            }
        }
        walk(&self.declarations, visit);
    }
}

impl Declaration {
    /// Its statements, if it is of a kind that has some.
    pub fn block(&self) -> Option<&Block> {
        match self {
            Self::Project(it)
            | Self::Model(it)
            | Self::List(it)
            | Self::Suite(it)
            | Self::Profile(it) => Some(&it.body),
            Self::Test(test) => Some(&test.body),
            Self::Let(_) | Self::For(_) | Self::If(_) => None,
        }
    }
}

impl<Body> Conditional<Body> {
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.arms.iter().map(|(_, body)| body).chain(&self.otherwise)
    }
}

impl Statement {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (within, branches) = match self {
            Self::Within { body, .. } => (Some(body), None),
            Self::If(conditional) => (None, Some(conditional.bodies())),
            _ => (None, None),
        };
        within.into_iter().chain(branches.into_iter().flatten())
    }
}

impl Expression {
    /// Its text, if it is a string with no expression in it.
    pub fn plain_text(&self) -> Option<&str> {
        if let ExpressionKind::Scalar(value) = &self.kind { value.as_str() } else { None }
    }

    /// Whether it is spelt out in full, without names or operators.
    pub fn is_literal(&self) -> bool {
        match &self.kind {
            ExpressionKind::Scalar(_) => true,
            ExpressionKind::List(items) => items.iter().all(Self::is_literal),
            ExpressionKind::Map(entries) => {
                entries.iter().all(|(key, value)| key.key().is_some() && value.is_literal())
            }
            _ => false,
        }
    }

    /// Visits the expressions directly inside this one.
    pub fn for_each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        use ExpressionKind as Kind;
        match &self.kind {
            Kind::Scalar(_) | Kind::Name(_) | Kind::Invalid => {}
            Kind::Template(items) | Kind::List(items) | Kind::Call(_, items) => {
                items.iter().for_each(visit);
            }
            Kind::Negate(inner) | Kind::Not(inner) => visit(inner),
            Kind::Map(entries) => {
                for (key, value) in entries {
                    if let SegmentKind::Computed(key) = &key.kind {
                        visit(key);
                    }
                    visit(value);
                }
            }
            Kind::Access(base, steps) => {
                visit(base);
                steps.iter().filter_map(Step::index).for_each(visit);
            }
            Kind::Chain(first, rest) => {
                visit(first);
                rest.iter().for_each(|(_, operand)| visit(operand));
            }
            Kind::Choice(arms, otherwise) => {
                for (condition, value) in arms {
                    visit(value);
                    visit(condition);
                }
                visit(otherwise);
            }
        }
    }
}

/// Words that an expression never takes for a name.
pub const RESERVED: [&str; 9] = ["true", "false", "null", "and", "or", "not", "in", "if", "else"];

/// Words that begin a declaration.
pub const DECLARATION_KEYWORDS: [&str; 9] =
    ["test", "model", "profile", "suite", "list", "project", "let", "for", "if"];

/// Words that begin a statement other than a setting.
pub const STATEMENT_KEYWORDS: [&str; 6] = ["use", "let", "if", "unset", "assert", "allow"];
