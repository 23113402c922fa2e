//! Keeps the values of variables that are named like secrets out of a review, which ends up in
//! comments and logs that outlive the commit.

use crate::value::{Map, Node, Value};
use crate::words::is_identifier;

const HIDDEN: &str = "***";
const ENDINGS: [&str; 9] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "KEY",
    "CREDENTIAL",
    "CREDENTIALS",
    "AUTH",
];

/// The value at a dotted path as a spec would write it, but for any secret in it.
pub fn shown(path: &str, value: &Value) -> String {
    masked(path.rsplit('.').next().unwrap_or(path), value).to_string()
}

fn masked(name: &str, value: &Value) -> Value {
    let within =
        |name: &str, node: &Node| Node::new(masked(name, &node.value), node.origin.clone());
    match value {
        Value::Map(map) => Value::from(
            map.iter().map(|(key, node)| (*key, within(key.as_str(), node))).collect::<Map>(),
        ),
        _ if let Some(items) = value.as_list() => {
            Value::list(items.iter().map(|item| within(name, item)).collect())
        }
        Value::Str(text) if is_secret(name) && !is_a_reference(text) => HIDDEN.into(),
        Value::Str(text) => masked_assignments(text).into(),
        // An option such as `eos_token` is a number, and no variable.
        Value::Int(_) if is_secret(name) && !name.contains(char::is_lowercase) => HIDDEN.into(),
        other => other.clone(),
    }
}

fn is_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    name.split(['_', '-']).any(|word| ENDINGS.iter().any(|ending| word.ends_with(ending)))
}

/// `$NAME` only says where the secret is.
fn is_a_reference(text: &str) -> bool {
    let name = text.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
    name.is_some_and(is_identifier)
}

/// Launchers take variables as one text, such as `A=1 HF_TOKEN=abc`.
fn masked_assignments(text: &str) -> String {
    let (mut masked, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('=') {
        let is_of_a_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let name = &before[before.trim_end_matches(is_of_a_name).len()..];
        let length = match after.chars().next() {
            Some(quote @ ('"' | '\'')) => after[1..].find(quote).map(|end| end + 2),
            _ => after.find(char::is_whitespace),
        };
        let (value, later) = after.split_at(length.unwrap_or(after.len()));
        let hides = is_secret(name) && !is_a_reference(value);
        masked.extend([before, "=", if hides { HIDDEN } else { "" }]);
        rest = if hides { later } else { after };
    }
    masked + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_hidden_by_its_name() {
        let text = |path, text: &str| shown(path, &text.into());
        for path in
            ["env.HF_TOKEN", "AWS_SECRET_ACCESS_KEY", "a.internal_request_auth_key", "NGCAPIKEY"]
        {
            assert_eq!(text(path, "abc"), "\"***\"", "{path}");
        }
        for path in ["env.TOKENIZERS_PARALLELISM", "env.MAX_TOKENS", "token.tokenizer"] {
            assert_eq!(text(path, "abc"), "\"abc\"", "{path}");
        }
        assert_eq!(text("HF_TOKEN", "$CI_TOKEN"), "\"$CI_TOKEN\"");
        assert_eq!(shown("mask_token_id", &7.into()), "7");
        assert_eq!(shown("PASSWORD", &7.into()), "\"***\"");
    }

    #[test]
    fn a_text_of_several_variables_keeps_the_others() {
        let text = "A=1 HF_TOKEN=a=b --export=B=2,PASSWORD='x y' C=é";
        assert_eq!(masked_assignments(text), "A=1 HF_TOKEN=*** --export=B=2,PASSWORD=*** C=é");
    }
}
