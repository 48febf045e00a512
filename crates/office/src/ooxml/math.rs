//! Equations (ECMA-376, part 1, 22.1) as TeX.

use regex::regex;
use roxmltree::Node;

use super::{children, is_deleted};
use crate::{runs, text::is_among, xml::Lookup};

const FUNCTIONS: &str = "sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan \
    log ln lg exp lim max min sup inf det dim gcd";

/// Each sign with its command. Any other stays the character that it is.
const COMMANDS: &str = "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa \
    λlambda μmu νnu ξxi πpi ρrho σsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta \
    ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ≤le ≥ge ≠ne ≈approx ≡equiv ±pm ∓mp ×times ÷div \
    ·cdot ⋅cdot ∞infty ∂partial ∇nabla ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∀forall ∃exists →to \
    ⇒Rightarrow ⇔Leftrightarrow …ldots ⋯cdots ⟨langle ⟩rangle ∑sum ∏prod ∫int ∬iint ∮oint ⋃bigcup ⋂bigcap";

/// With the dollar signs around it.
pub(super) fn tex(equation: Node) -> String {
    let (tex, sign) = match equation.is("oMathPara") {
        true => (joined(equation, "oMath", r" \\ "), "$$"),
        false => (within(equation), "$"),
    };
    // Only a letter would run into the command before it.
    let tex = regex!(r"(\\[A-Za-z]+) ([^A-Za-z&])").replace_all(&tex, "$1$2");
    if tex.trim().is_empty() { String::new() } else { format!("{sign}{}{sign}", tex.trim()) }
}

fn within(node: Node) -> String {
    children(node).map(element).collect()
}

fn joined(node: Node, name: &str, between: &str) -> String {
    Vec::from_iter(node.children().filter(|it| it.is(name)).map(within)).join(between)
}

fn element(node: Node) -> String {
    let name = node.tag_name().name();
    let properties =
        node.children().find(|it| it.tag_name().name().strip_suffix("Pr") == Some(name));
    let setting = |name| properties?.at(name).map(|it| it.value("val").unwrap_or_default());
    let part = |name| node.at(name).map(within).unwrap_or_default();
    let script = |sign: char, name| match part(name) {
        script if script.is_empty() => script,
        script => format!("{sign}{{{script}}}"),
    };
    let scripts = || script('_', "sub") + &script('^', "sup");
    match name {
        _ if is_deleted(node) || name.ends_with("Pr") => String::new(),
        "t" => escaped(node.text().unwrap_or_default()),
        "r" if node.at("rPr/nor").is_some() => format!(r"\text{{{}}}", within(node)),
        "f" => match setting("type") {
            Some("noBar") => format!(r"{{{} \atop {}}}", part("num"), part("den")),
            Some("lin" | "skw") => format!("{}/{}", grouped(part("num")), grouped(part("den"))),
            _ => format!(r"\frac{{{}}}{{{}}}", part("num"), part("den")),
        },
        "sSup" | "sSub" | "sSubSup" => grouped(part("e")) + &scripts(),
        "sPre" => format!("{{}}{}{}", scripts(), part("e")),
        "rad" => match part("deg") {
            degree if degree.is_empty() => format!(r"\sqrt{{{}}}", part("e")),
            degree => format!(r"\sqrt[{degree}]{{{}}}", part("e")),
        },
        "nary" => {
            format!(
                "{}{}{{{}}}",
                escaped(setting("chr").unwrap_or("∫")).trim_end(),
                scripts(),
                part("e")
            )
        }
        "d" => {
            let bracket = |name, usual| {
                Some(escaped(setting(name).unwrap_or(usual))).filter(|it| !it.is_empty())
            };
            let [open, close] =
                [bracket("begChr", "("), bracket("endChr", ")")].map(|it| it.unwrap_or(".".into()));
            format!(
                r"\left{open}{}\right{close}",
                joined(node, "e", setting("sepChr").unwrap_or("|"))
            )
        }
        "func" => format!("{}{{{}}}", function(part("fName")), part("e")),
        "limLow" => function(part("e")) + &script('_', "lim"),
        "limUpp" => format!(r"\overset{{{}}}{{{}}}", part("lim"), part("e")),
        "m" => {
            let rows = Vec::from_iter(node.each("mr").map(|row| joined(row, "e", " & ")));
            format!(r"\begin{{matrix}}{}\end{{matrix}}", rows.join(r" \\ "))
        }
        "eqArr" => format!(
            r"\begin{{aligned}}{}\end{{aligned}}",
            joined(node, "e", r" \\ ").replace(r"\&", "&")
        ),
        "acc" => format!(r"\{}{{{}}}", accent(setting("chr").unwrap_or_default()), part("e")),
        "bar" | "groupChr" => {
            let side = if setting("pos") == Some("top") { "over" } else { "under" };
            format!(r"\{side}{}{{{}}}", if name == "bar" { "line" } else { "brace" }, part("e"))
        }
        "borderBox" => format!(r"\boxed{{{}}}", part("e")),
        "phant" if matches!(setting("show"), Some("0" | "off" | "false")) => String::new(),
        _ => within(node),
    }
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '{' | '}' | '$' | '%' | '&' | '#' | '_' => format!(r"\{c}"),
        '\\' => r"\backslash ".into(),
        '^' => r"\hat{}".into(),
        // The mark of a function's application has no width.
        '\u{2061}' => String::new(),
        c if c.is_ascii() => c.into(),
        c => command(c).map_or(c.into(), |name| format!(r"\{name} ")),
    };
    text.chars().filter_map(runs::visible).map(escape).collect()
}

fn grouped(tex: String) -> String {
    if tex.chars().count() == 1 { tex } else { format!("{{{tex}}}") }
}

fn function(name: String) -> String {
    match is_among(FUNCTIONS, name.trim()) {
        true => format!(r"\{}", name.trim()),
        false => name,
    }
}

fn command(sign: char) -> Option<&'static str> {
    COMMANDS.split(' ').find_map(|entry| entry.strip_prefix(sign))
}

fn accent(sign: &str) -> &'static str {
    match sign {
        "\u{300}" => "grave",
        "\u{301}" => "acute",
        "\u{303}" => "tilde",
        "\u{304}" | "\u{305}" => "bar",
        "\u{306}" => "breve",
        "\u{307}" => "dot",
        "\u{308}" => "ddot",
        "\u{30c}" => "check",
        "\u{20d1}" | "\u{20d7}" => "vec",
        _ => "hat",
    }
}
