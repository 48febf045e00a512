use jiff::{ToSpan, civil};

use super::*;

/// Each number's readings, with its sign.
fn values(line: &str) -> String {
    let value = |number: Number| {
        let sign = match number.sign {
            Sign::None => "",
            Sign::Minus => "-",
            Sign::Perhaps => "?",
        };
        let readings: Vec<_> = number.readings.into_iter().map(|it| it.magnitude).collect();
        format!("{sign}{}", readings.join("|"))
    };
    numbers(line).into_iter().map(value).collect::<Vec<_>>().join(" ")
}

#[test]
fn numbers_are_read_whole_however_they_are_printed() {
    for (line, expected) in [
        ("1,234.50 1.234,50 1'234.50 1\u{202f}234,50", "1234.5 1234.5 1234.5 1234.5"),
        ("Total 1 234,50 €", "1234.5"),
        ("₹1,23,456 Rp15.000", "123456 15|15000"),
        ("RM13 .80", "13.8"),
        ("$.50 No.50 Total.....50", "0.5 50 50"),
        ("tea,2,4.50 2x3.50", "2 4.5 2 3.5"),
        ("−$5.00 and 5.00- and (5.00) A4-5", "-5 ?5 ?5 4 5"),
        ("03/06/18 12:36 03.06.2018 03/06/2018 Item 3:12.50", "2018 3 12.5"),
        ("١٢٥ or Three", "125 3"),
        ("1O5 1O.50 1O", ""),
    ] {
        assert_eq!(values(line), expected, "{line}");
    }
}

#[test]
fn a_spaced_number_keeps_its_parts() {
    let [number] = &numbers("Desk 2 150.00")[..] else { panic!("not one number") };
    let parts: Vec<_> = number.parts.iter().map(|part| &part.read('.').magnitude).collect();
    assert_eq!((&*number.read('.').magnitude, number.range.clone()), ("2150", 5..13));
    assert_eq!(parts, ["2", "150"]);
    assert_eq!(values("2  150.00"), "2 150");
}

#[test]
fn dates_are_read_in_any_spelling() {
    for printed in [
        "23/06/2018",
        "6/23/18",
        "2018/06/23",
        "20180623",
        "23 06 2018",
        "23-JUN-18",
        "23Jun2018",
        "June 23rd,\n2018",
        "23rd day of June, 2018",
        "23. Juni 2018",
        "23 de junio de 2018",
        "2018年6月23",
        "٢٣/٠٦/٢٠١٨",
    ] {
        let text = format!("Daté：{printed} 10:15");
        let [date] = &dates(&text)[..] else { panic!("not one date in {text}") };
        assert_eq!(&text[date.range.clone()], printed);
        assert_eq!(date.readings[0].1, civil::date(2018, 6, 23), "{printed}");
    }
    for text in ["123/06/2018", "05.23.06.18.44", "23 June 18:30", "29/02/1900", "2 Mac 12.50"] {
        assert_eq!(dates(text), [], "{text}");
    }
}

#[test]
fn an_ambiguous_date_has_every_reading() {
    let readings = dates("03/06/18").remove(0).readings;
    let readings: Vec<_> = readings.iter().map(|(_, date)| date.to_string()).collect();
    assert_eq!(readings, ["2018-06-03", "2018-03-06", "2003-06-18"]);
}

#[test]
fn a_time_is_parted_from_the_date_that_it_is_glued_to() {
    for text in ["22-05-201819:54:52", "22/05/1819:54:52", "22.05.2018 7:54:52 pm"] {
        assert_eq!(dates(text)[0].read(Order::Dmy), Some(civil::date(2018, 5, 22)), "{text}");
        assert_eq!(times(text)[0].time, civil::time(19, 54, 52, 0), "{text}");
    }
    let found = times("9pm, 12:05 a.m., 8h30, 9, 25:00, 3h, 1:5");
    let found: Vec<_> = found.iter().map(|it| it.time.to_string()).collect();
    assert_eq!(found, ["21:00:00", "00:05:00", "08:30:00"]);
}

#[test]
fn currencies_are_known_by_sign_code_and_name() {
    let text = "RM6.00, 5 €, US$3, $4, CHF 9, FORM, Europe, ３円";
    let found: Vec<_> =
        currencies(text).into_iter().map(|it| (&text[it.range], it.codes[0])).collect();
    let expected =
        [("RM", "MYR"), ("€", "EUR"), ("US$", "USD"), ("$", "USD"), ("CHF", "CHF"), ("円", "JPY")];
    assert_eq!(found, expected);
}

#[test]
fn any_amount_and_any_date_read_back() {
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..2_000 {
        let (whole, cents) = (random.u64(1..10_000_000_000).to_string(), random.u8(..10) * 10 + 1);
        let styles = [(",", '.'), (".", ','), (" ", ','), ("'", '.'), ("\u{a0}", ','), ("", '.')];
        let (separator, mark) = styles[random.usize(..styles.len())];
        let groups = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        let line = format!("Sum: {}{mark}{cents:02} €", groups.collect::<Vec<_>>().join(separator));
        assert_eq!(values(&line), format!("{whole}.{cents:02}"), "{line}");

        let date = civil::date(1970, 1, 1) + random.i32(0..36_500).days();
        let styles = [("%d.%m.%y", Order::Dmy), ("%B %-d, %Y", Order::Mdy), ("%F", Order::Ymd)];
        let (style, order) = styles[random.usize(..styles.len())];
        let line = format!("on {}.", date.strftime(style));
        assert_eq!(dates(&line)[0].read(order), Some(date), "{line}");
    }
}

#[test]
fn ranges_lie_in_order_on_whole_characters() {
    let pieces = ["1", "06", "2018", "٣", "５", "½", " ", ".", ",", "−", "/", ":", "€", "mai", "O"];
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..5_000 {
        let text: String = (0..random.usize(..14)).flat_map(|_| random.choice(pieces)).collect();
        let all: [Vec<_>; 4] = [
            numbers(&text).into_iter().map(|it| it.range).collect(),
            dates(&text).into_iter().map(|it| it.range).collect(),
            times(&text).into_iter().map(|it| it.range).collect(),
            currencies(&text).into_iter().map(|it| it.range).collect(),
        ];
        for ranges in all {
            assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text}");
            assert!(ranges.into_iter().all(|it| text.get(it).is_some_and(|it| !it.is_empty())));
        }
    }
}
