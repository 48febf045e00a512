//! `--dry-run`.

use super::{extract, reader};
use crate::{
    providers::mock::{self, User},
    support::pictures,
};

#[test]
fn a_dry_run_calls_nobody_and_prices_what_is_not_cached() {
    let server = reader();
    let settings = "[providers.p.limits]\nmax_side = 100\n\
        [providers.p.prices]\ninput_per_million = 2\noutput_per_million = 10";
    let user = User::with(&(mock::provider("p", "openai", &server) + settings));
    user.many(1);
    user.run(&extract(&["--max-tokens", "100"])).ok();
    user.0.write("many/1.png", pictures::png(400, 200));
    user.0.write("many/2.bin", [0, 1, 2, 3, 0xff, 0xfe, 0, 0]);

    let args = extract(&["--max-tokens", "100", "--dry-run", "--output", "out.csv", "--json"]);
    let [cached, new, bad] = &user.run(&args).exits(1).records()[..] else { panic!() };
    assert_eq!((&cached["cached"], &cached["estimate"]["requests"]), (&true.into(), &0.into()));
    assert_eq!((&new["parts"][0]["width"], &new["parts"][0]["height"]), (&100.into(), &50.into()));
    assert_eq!(bad["error"]["kind"], "unsupported");
    let (tokens, cost) =
        (&new["estimate"]["input_tokens"], new["estimate"]["cost"].as_f64().unwrap());
    assert!((cost - (tokens.as_f64().unwrap() * 2.0 + 100.0 * 10.0) / 1e6).abs() < 1e-12);

    let shown = user.run(&args[..args.len() - 1]).exits(1).stdout;
    let total = shown.lines().last().unwrap();
    assert!(total.starts_with("total: 3 inputs, 1 failing; 1 request"), "{shown}");
    assert!(total.ends_with(&format!("cost about {cost:.4}")), "{shown}");
    assert_eq!(server.requests().len(), 1);
    assert!(!user.0.path("out.csv").exists());
}
