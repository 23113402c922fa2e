//! The embedded templates.

use minijinja::{AutoEscape, Environment, filters};

/// Fills an embedded template. Nothing is escaped: values arrive as they should be written.
pub fn render(template: &str, context: minijinja::Value) -> String {
    fill(template, context, AutoEscape::None)
}

/// Fills an embedded template of a page, in which every value stays text.
pub fn render_html(template: &str, context: minijinja::Value) -> String {
    fill(template, context, AutoEscape::Html)
}

fn fill(template: &str, context: minijinja::Value, escape: AutoEscape) -> String {
    let fill = || {
        let mut environment = Environment::empty();
        environment.set_auto_escape_callback(move |_| escape.clone());
        let mut syntax = minijinja::syntax::SyntaxConfig::builder();
        syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
        environment.set_syntax(syntax.build()?);
        environment.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
        environment.add_filter("length", filters::length);
        environment.add_filter("join", filters::join);
        environment.render_str(template, context)
    };
    fill().expect("embedded templates are sound, as their tests show")
}
