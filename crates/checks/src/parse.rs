//! From a rule's text, through CEL's parser, to the subset that has a meaning here.

use cel::{
    common::ast::{self, CallExpr, IdedExpr, LiteralValue, operators},
    parser::Parser,
};
use rust_decimal::Decimal;

use crate::{
    Mistake, Scheme,
    expression::{Aggregate, Binary, Comparison, Expr, Path, Step, Unary, is_in_name},
    operand::decimal,
};

const MAX_CHARACTERS: usize = 1_000;
/// The parser recurses through a dozen large frames for each bracket.
const MAX_BRACKETS: u16 = 8;
const MAX_DEPTH: usize = 48;

const SUBSET: &str = "a rule has fields, numbers, 'text', + - * /, == != < <= > >=, && || !, \
                      and sum, count, min, max, abs, default, valid_iban, valid_reference and \
                      valid_tax_id";

pub(crate) fn parse(text: &str) -> Result<Expr, Mistake> {
    if text.is_empty() {
        return Err(Mistake::new("it is empty").with_hint("write one such as `net + tax == total`"));
    }
    if text.chars().nth(MAX_CHARACTERS).is_some() {
        return Err(Mistake::new(format_args!("it is longer than {MAX_CHARACTERS} characters")));
    }
    let (source, names) = Identifiers::take_from(text)?;
    let parser = Parser::new().max_recursion_depth(MAX_BRACKETS).error_recovery_limit(1);
    let tree = parser.parse(&source).map_err(|_| syntax_mistake(&source, &names))?;
    names.lower(&tree, 0)
}

/// The names in a rule. The parser sees `_0`, `_1` and so on in their place, so that a field can
/// have any name: one in backticks, in another script, or one that CEL reserves.
struct Identifiers<'a>(Vec<&'a str>);

impl<'a> Identifiers<'a> {
    fn take_from(text: &'a str) -> Result<(String, Self), Mistake> {
        let (mut source, mut names, mut rest) = (String::new(), Vec::new(), text);
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '`' | '\'' | '"' => quoted_length(rest, first)?,
                _ if is_in_name(first) => rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()),
                _ if rest.starts_with("//") => return Err(Mistake::new("`//` is no operator")),
                _ => first.len_utf8(),
            };
            let (token, after) = rest.split_at(length);
            let is_word = is_in_name(first) && !first.is_ascii_digit();
            if first == '`' || (is_word && !matches!(token, "true" | "false" | "null")) {
                source.push_str(&format!("_{} ", names.len()));
                names.push(token.trim_matches('`'));
            } else {
                source.push_str(token);
            }
            rest = after;
        }
        Ok((source, Self(names)))
    }

    fn get(&self, stand_in: &'a str) -> &'a str {
        let index = stand_in.strip_prefix('_').and_then(|index| index.parse::<usize>().ok());
        index.and_then(|index| self.0.get(index)).unwrap_or(&stand_in)
    }

    fn lower(&self, tree: &IdedExpr, depth: usize) -> Result<Expr, Mistake> {
        if depth > MAX_DEPTH {
            return Err(Mistake::new(format_args!("it has over {MAX_DEPTH} steps in a row")));
        }
        match &tree.expr {
            ast::Expr::Literal(literal) => lower_literal(literal),
            ast::Expr::Ident(name) => Ok(Expr::Field(Path(vec![Step::Key(self.get(name).into())]))),
            ast::Expr::Select(select) => {
                let key = Step::Key(self.get(&select.field).into());
                step_into(self.lower(&select.operand, depth + 1)?, key)
            }
            ast::Expr::Call(call) if call.target.is_none() => self.lower_call(call, depth),
            _ => Err(unsupported()),
        }
    }

    fn lower_call(&self, call: &CallExpr, depth: usize) -> Result<Expr, Mistake> {
        let operands = call.args.iter().map(|operand| self.lower(operand, depth + 1));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        let name = self.get(&call.func_name);
        let unary = match name {
            operators::LOGICAL_NOT => Some(Unary::Not),
            operators::NEGATE => Some(Unary::Negate),
            "abs" => Some(Unary::Abs),
            _ => Scheme::ALL.into_iter().find(|it| it.name() == name).map(Unary::Valid),
        };
        let infix = Binary::INFIX.iter().find(|(symbol, _)| name == format!("_{symbol}_"));
        if let Some(operator) = unary {
            let [operand] = exactly(name, operands)?;
            Ok(Expr::Unary(operator, Box::new(operand)))
        } else if let Some((_, operator)) = infix {
            Ok(binary(*operator, exactly(name, operands)?))
        } else if name == "default" {
            Ok(binary(Binary::Default, exactly(name, operands)?))
        } else if let Some(aggregate) = Aggregate::ALL.into_iter().find(|it| it.name() == name) {
            let [operand] = exactly(name, operands)?;
            if has_aggregate(&operand) {
                return Err(Mistake::new(
                    "sum, count, min and max cannot be put inside each other",
                ));
            }
            Ok(Expr::Aggregate(aggregate, Box::new(operand)))
        } else if name == operators::INDEX {
            match exactly(name, operands)? {
                [field, Expr::Text(key)] => step_into(field, Step::Key(key)),
                [field, Expr::Number(index)] => {
                    let index = index.to_string().parse();
                    step_into(field, Step::Index(index.map_err(|_| unsupported())?))
                }
                _ => Err(unsupported()),
            }
        } else if name == call.func_name {
            Err(unsupported())
        } else {
            Err(Mistake::new(format_args!("`{name}` is no function")).with_hint(SUBSET))
        }
    }
}

/// The length of the quoted text at the start of `text`, with its quotes.
fn quoted_length(text: &str, quote: char) -> Result<usize, Mistake> {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return Ok(at + 1);
        } else if character == '\\' && quote != '`' {
            characters.next();
        }
    }
    Err(Mistake::new(format_args!("a {quote} is never closed")))
}

fn lower_literal(literal: &LiteralValue) -> Result<Expr, Mistake> {
    Ok(match literal {
        LiteralValue::Null => Expr::Null,
        LiteralValue::Boolean(truth) => Expr::Truth(*truth.inner()),
        LiteralValue::Int(number) => Expr::Number(Decimal::from(*number.inner())),
        LiteralValue::Double(number) => {
            Expr::Number(decimal(*number.inner()).ok_or(Mistake::new("a number is too large"))?)
        }
        LiteralValue::String(text) => Expr::Text(text.inner().into()),
        _ => return Err(unsupported()),
    })
}

/// A comparison with `null` asks whether a value is there, and so is never skipped.
fn binary(operator: Binary, operands: [Expr; 2]) -> Expr {
    let is_null = |operand| Expr::Unary(Unary::IsNull, Box::new(operand));
    match (operator, operands) {
        (Binary::Compare(Comparison::Equal), [it, Expr::Null] | [Expr::Null, it]) => is_null(it),
        (Binary::Compare(Comparison::Unequal), [it, Expr::Null] | [Expr::Null, it]) => {
            Expr::Unary(Unary::Not, Box::new(is_null(it)))
        }
        (_, operands) => Expr::Binary(operator, Box::new(operands)),
    }
}

fn step_into(field: Expr, step: Step) -> Result<Expr, Mistake> {
    let Expr::Field(mut path) = field else {
        return Err(Mistake::new(format_args!("`{field}` is no field, and so has no parts")));
    };
    path.0.push(step);
    Ok(Expr::Field(path))
}

fn exactly<const N: usize>(name: &str, operands: Vec<Expr>) -> Result<[Expr; N], Mistake> {
    let values = if N == 1 { "one value" } else { "two values" };
    operands.try_into().map_err(|_| Mistake::new(format_args!("`{name}` takes {values}")))
}

fn has_aggregate(expr: &Expr) -> bool {
    matches!(expr, Expr::Aggregate(..)) || expr.operands().any(has_aggregate)
}

fn unsupported() -> Mistake {
    Mistake::new("it uses something that rules do not have").with_hint(SUBSET)
}

/// The parser's own messages list the grammar's tokens, so the usual slips are named here.
fn syntax_mistake(source: &str, names: &Identifiers<'_>) -> Mistake {
    let mut signs = source.split(|c| !"=<>!".contains(c));
    let is_side_by_side =
        source.split_whitespace().collect::<Vec<_>>().windows(2).any(|pair| {
            pair[0].ends_with(|c: char| c.is_ascii_digit()) && pair[1].starts_with('_')
        });
    let (message, hint) = match source.matches('(').count() {
        _ if signs.any(|sign| matches!(sign, "=" | "===" | "=>" | "=<" | "<>")) => {
            ("it has a comparison that is none", "write ==, !=, <, <=, > or >=")
        }
        opened if opened != source.matches(')').count() => ("its brackets do not match", SUBSET),
        _ if names.0.iter().any(|name| ["and", "or", "not"].contains(&&*name.to_lowercase())) => {
            ("`and`, `or` and `not` are no operators", "write &&, || and !")
        }
        _ if is_side_by_side => (
            "two values have no operator between them",
            "put a name with spaces in backticks, as in `unit price`",
        ),
        opened if opened >= MAX_BRACKETS.into() => {
            return Mistake::new(format_args!(
                "it is malformed, or has over {MAX_BRACKETS} brackets inside each other"
            ));
        }
        _ => ("it is malformed", SUBSET),
    };
    Mistake::new(message).with_hint(hint)
}
