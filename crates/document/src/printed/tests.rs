use jiff::civil;

use super::*;

fn conventions(page: &str) -> Conventions {
    Conventions::of_text(page, &Settings::default())
}

/// The likely readings of each, with `|` between those that the page leaves open.
fn likely<T: Copy + PartialEq + ToString>(all: impl Iterator<Item = Readings<T>>) -> String {
    let one = |it: Readings<T>| Vec::from_iter(it.likely().map(|it| it.to_string())).join("|");
    Vec::from_iter(all.map(one)).join(" ")
}

/// Reads the last line of each page.
#[track_caller]
fn assert_all(read: fn(&Conventions, &str) -> String, cases: &[(&str, &str)]) {
    let misread = |(page, expected): &(&str, &str)| {
        let own = read(&conventions(page), page.lines().last()?);
        (own != *expected).then(|| format!("{page:?} gives {own}, not {expected}"))
    };
    let wrong = Vec::from_iter(cases.iter().filter_map(misread));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn numbers(conventions: &Conventions, line: &str) -> String {
    likely(conventions.numbers(line).into_iter().map(|it| it.readings))
}

fn dates(conventions: &Conventions, line: &str) -> String {
    likely(conventions.dates(line).into_iter().map(|it| it.readings))
}

#[test]
fn numbers_are_read_whole_however_they_are_printed() {
    let cases = [
        ("1,234.50 1.234,50 1'234.50 1\u{202f}234,50", "1234.5 1234.5 1234.5 1234.5"),
        ("Total 1 234,50 €", "1234.5"),
        ("₹1,23,456", "123456"),
        ("RM13 .80", "13.8"),
        ("$.50 No.50 Total.....50", "0.5 50 50"),
        ("tea,2,4.50 2x3.50", "2 4.5 2 3.5"),
        ("03/06/18 12:36 03.06.2018 03/06/2018 Item 3:12.50", "2018 3 12.5"),
        ("١٢٥ or Three", "125 3"),
        ("1O5 1O.50 1O", ""),
        (
            "1.2E+03  1.5e-3  6.02 × 10²³  2 x 10^3  1E5",
            "1200 0.0015 602000000000000000000000 2000 1 5",
        ),
    ];
    assert_all(numbers, &cases);
}

#[test]
fn the_page_tells_a_decimal_mark_from_one_that_groups() {
    let cases = [
        ("1.190", "1190|1.19"),
        ("Gesamtbetrag 1.190 €", "1190"),
        ("Total 1.190 €", "1190"),
        ("Total Rp 150.000", "150000"),
        ("Invoice total KWD 15.250", "15.25"),
        ("Montant à payer 15,250 TND", "15.25"),
        ("Total ¥1,190", "1190"),
        ("Fuel $45.20, paid $50.00\nPrice per gallon $3.459", "3.459"),
        ("Summe 45,20 €\nPreis 1,459 €", "1.459"),
        ("1.000 190\n1.190", "1190"),
        ("Számla kelte: 2025. 05. 06.\nFizetendő 270.000", "270000"),
        ("Interest rate 4.125%", "4.125"),
    ];
    assert_all(numbers, &cases);
}

#[test]
fn a_sign_is_read_in_all_its_forms() {
    let cases = [
        ("−$5.00  $-5.00  EUR -5,00  - 5,00 €  RM-5.00", "-5 -5 -5 -5 -5"),
        ("Total (£108.43)", "-108.43"),
        ("$(5.2) million  (1,234)", "-5200000 -1234"),
        ("(5,00) €  (6,00 €)", "-5 -6"),
        ("Total 108.43-", "-108.43"),
        ("Summe 108,43 €-  108,43- €  -/- 108,43", "-108.43 -108.43 -108.43"),
        ("Rechnung, Gesamtbetrag 108,43 € zu Ihren Gunsten", "-108.43"),
        ("Credit card statement\nNew balance 45.10 CR", "-45.1"),
        ("Alder Bank\nAvailable balance 45.10 Cr", "45.1"),
        ("Statement\nBalance 45.10 CR", "45.1|-45.1"),
        ("Total: - 108.43", "-108.43"),
        ("請求書 合計\n値引き ▲5,000", "-5000"),
        ("Total 108.43 CR", "-108.43"),
        ("Total 108.43 DR", "108.43"),
        ("Statement\nOpening balance 20.00 DR\nClosing balance 108.43 CR", "108.43"),
        ("Statement\nClosing balance 108.43 DR", "-108.43"),
        ("Kontoauszug\nAlter Kontostand 20,00 H\nNeuer Kontostand 108,43 S", "-108.43"),
        // None of these is one.
        ("Kassenbon Summe\nBrot 2,50 S", "2.5"),
        ("Summe 500,- €  500.--  500:-  Rs. 500/-", "500 500 500 500"),
        ("合計 ¥110,000-", "110000"),
        ("A4-5  10.00 - 20.00  Total-----5.00", "4 5 10 20 5"),
        ("five hundred dollars ($500.00)", "500 500"),
        ("a fee ($500.00) is due in thirty (30) days", "500 30 30"),
        ("Tax (8.25%)", "8.25"),
        ("Monthly rent ($1,200.00)", "1200|-1200"),
        ("Fees:\n- $20.00", "20|-20"),
        ("100,00 € (753,45 kn)", "100 753.45"),
        ("Tea - 5.00\nCake - 4.00", "4"),
        ("Total - 108.43", "108.43|-108.43"),
    ];
    assert_all(numbers, &cases);
}

#[test]
fn words_belong_to_their_amount() {
    let cases = [
        ("$2.5 million  £3bn  €40k  ₹1.5 lakh  5 m", "2500000 3000000000 40000 150000 5"),
        ("Darlehen und Betrag: 1,2 Mio. €", "1200000"),
        ("Paid $3.10 and $2.20\nBread $3.50K", "3.5"),
        ("MRP 500.00  $45 MD  $5 bin  $12 B&B  100 EUR 19", "500 45 5 12 100 19"),
        ("two hundred dollars", "200"),
        ("One Thousand Two Hundred Five and 50/100 Dollars", "1205.5"),
        ("ten dollars and five cents  12 dollars 50 cents  fifty cents", "10.05 12.5 0.5"),
        ("two point five million  two and a half million", "2500000 2500000"),
        (
            "250 TEUR  2 million 500 thousand  Rs 12.5 Cr  2.5M",
            "250000 2500000 125000000 2500000|2.5",
        ),
        ("Total: 2,5 milhões €  deux cents euros", "2500000 200"),
        ("12€50  12 euros 50", "12.5 12.5"),
        ("one twenty, two three", "1 20 2 3"),
        ("Faktura\nSłownie: tysiąc dwieście trzydzieści złotych 40/100", "1230.4"),
        ("Счёт на оплату\nВсего 1 230 руб. 50 коп.", "1230.5"),
        ("請求書 合計\n1億2,000万円  3万5000円  千葉", "120000000 35000"),
        ("发票 价税合计\n壹仟贰佰零伍元陆角柒分", "1205.67"),
        ("Facture pour le client\nune table", ""),
    ];
    assert_all(numbers, &cases);
}

#[test]
fn a_spaced_number_keeps_its_parts() {
    let [number] = &conventions("").numbers("Desk 2 150.00")[..] else { panic!("not one number") };
    assert_eq!((number.value(), number.range.clone()), (2150.into(), 5..13));
    assert_eq!(likely(number.parts.iter().map(|it| it.readings.clone())), "2 150");
    assert_all(numbers, &[("2  150.00", "2 150")]);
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
        "JUN23'18",
        "June 23rd,\n2018",
        "23rd day of June, 2018",
        "23. Juni 2018",
        "23 de junio de 2018",
        "23 czerwca 2018",
        "23.VI.2018",
        "23 Ιουνίου 2018",
        "2018. gada 23. jūnijs",
        "2018年6月23",
        "٢٣/٠٦/٢٠١٨",
    ] {
        let text = format!("Daté：{printed} 10:15");
        let [date] = &conventions(&text).dates(&text)[..] else { panic!("not one date in {text}") };
        assert_eq!(&text[date.range.clone()], printed);
        assert_eq!(date.readings.best(), civil::date(2018, 6, 23), "{printed}");
    }
    let others = [
        "123/06/2018",
        "05.23.06.18.44",
        "23 June 18:30",
        "29/02/1900",
        "2 Mac 12.50",
        "15 Pro 2023",
        "84/1/1",
    ];
    assert_all(dates, &others.map(|text| (text, "")));
    let cases = [
        ("請求書\n令和8年3月14日 R8.3.15 令和元年5月1日", "2026-03-14 2026-03-15 2019-05-01"),
        ("2026-02-09  R-17", "2026-02-09"),
        ("二〇二六年十一月二十日", "2026-11-20"),
        ("Račun, ukupno za plaćanje, kupac\n5. listopada 2026.", "2026-10-05"),
        ("Faktura, razem do zapłaty, nabywca\n5 listopada 2026", "2026-11-05"),
    ];
    assert_all(dates, &cases);
}

#[test]
fn the_page_tells_the_order_of_a_date() {
    let (june, march) = ("2018-06-03", "2018-03-06");
    let cases = [
        ("03/06/18", "2018-06-03|2018-03-06"),
        ("Total $5.00\n03/06/18", "2018-03-06|2018-06-03"),
        ("Due 25/06/18\n03/06/18", june),
        ("Due 03/25/18\n03/06/18", march),
        ("6 March 2018\n03/06/18", march),
        ("Austin, TX 78701\n03/06/18", march),
        ("Leeds LS1 4AB\n03/06/18", june),
        ("Total RM 5.00\n03/06/18", june),
        ("info@example.com.au\n03/06/18", june),
        ("Fecha de factura, importe\n03/06/18", june),
        ("03.06.2018", june),
        ("Date (mm/dd/yyyy)\n03/06/18", march),
        ("Fakturadatum, att betala\n18-06-03", june),
        ("請求書 合計 発行日\n18/06/03", june),
        ("Austin, TX 78701\nLeeds LS1 4AB\n03/06/18", "2018-06-03|2018-03-06"),
    ];
    assert_all(dates, &cases);
    let named = Conventions::of_text(
        "Austin, TX 78701",
        &Settings { date_order: Some(Order::Dmy), languages: None },
    );
    assert_eq!(dates(&named, "03/06/18 and 03/25/18"), "2018-06-03 2018-03-25");
}

#[test]
fn a_short_year_gets_the_century_that_its_meaning_allows() {
    let mut conventions = conventions("");
    conventions.today = civil::date(2026, 3, 14);
    let years = |text| {
        let date = conventions.dates(text).remove(0);
        [Tense::Past, Tense::Any, Tense::Future].map(|tense| date.value(tense).year())
    };
    assert_eq!(years("25/03/65"), [1965, 1965, 2065]);
    assert_eq!(years("25/03/40"), [1940, 2040, 2040]);
    assert_eq!(years("25/03/99"), [1999, 1999, 1999]);
    assert_eq!(years("25/03/2065"), [2065, 2065, 2065]);
}

#[test]
fn times_have_their_zones() {
    let times = |conventions: &Conventions, line: &str| {
        let zoned =
            |it: Time| it.time.to_string() + &it.offset.map_or(String::new(), |it| it.to_string());
        Vec::from_iter(conventions.times(line).into_iter().map(zoned)).join(" ")
    };
    let cases = [
        ("9pm, 12:05 a.m., 8h30, 9, 25:00, 3h, 1:5", "21:00:00 00:05:00 08:30:00"),
        ("14:30 +02:00, 14:30 -05:00, 14:30:00.250Z", "14:30:00+02 14:30:00-05 14:30:00+00"),
        ("2:30 PM EST, 14:30 (UTC+5:30), 14:30 Uhr MESZ", "14:30:00-05 14:30:00+05:30 14:30:00+02"),
        (
            "下午2:30, 午後2時30分, 2:30 μ.μ., 04:30 -05:00",
            "14:30:00 14:30:00 14:30:00 04:30:00-05",
        ),
        ("09:00:00-12:00:00, 09:00 -12:00", "09:00:00 12:00:00 09:00:00 12:00:00"),
        ("09:00-12:00, 18:00 +1, 14:30 CST", "09:00:00 12:00:00 18:00:00 14:30:00"),
        ("22-05-201819:54:52 22/05/1819:54:52", "19:54:52 19:54:52"),
    ];
    assert_all(times, &cases);
    assert_all(dates, &[("22-05-201819:54:52 22/05/1819:54:52", "2018-05-22 2018-05-22")]);
}

#[test]
fn the_page_tells_which_currency_a_sign_is() {
    let currencies = |conventions: &Conventions, line: &str| {
        let code =
            |it: Currency| if it.readings.is_sure() { it.readings.best().code() } else { "?" };
        Vec::from_iter(conventions.currencies(line).into_iter().map(code)).join(" ")
    };
    let cases = [
        ("RM6.00, 5 €, US$3, $4, CHF 9, FORM, Europe, ３円", "MYR EUR USD USD CHF JPY"),
        ("UZS 5, XCG 6, ISK 7, XXX 8", "UZS XCG ISK"),
        ("$4, ¥5, 6 kr, £7", "? ? ? GBP"),
        ("Toronto, ON M5V 2T6\n$4", "CAD"),
        ("Santiago, Chile\n$4", "CLP"),
        ("Chile relleno\n$4", "?"),
        ("Tel +65 6123 4567\n$4", "SGD"),
        ("发票号码 合计\n¥128.00", "CNY"),
        ("請求書 合計\n¥128", "JPY"),
        ("Fakturadatum, att betala\n6 kr", "SEK"),
    ];
    assert_all(currencies, &cases);
}

#[test]
fn ranges_lie_in_order_on_whole_characters() {
    let pieces =
        "1|06|2018|٣|５|½| |.|,|−|/|:|€|mai|O|(|)|CR|million|cents|two|万|円|E+|令和|請求書";
    let pieces = Vec::from_iter(pieces.split('|'));
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..5_000 {
        let text: String =
            (0..random.usize(..14)).flat_map(|_| random.choice(&pieces).copied()).collect();
        let reader = conventions(&text);
        let all: [Vec<_>; 4] = [
            reader.numbers(&text).into_iter().map(|it| it.range).collect(),
            reader.dates(&text).into_iter().map(|it| it.range).collect(),
            reader.times(&text).into_iter().map(|it| it.range).collect(),
            reader.currencies(&text).into_iter().map(|it| it.range).collect(),
        ];
        for ranges in all {
            assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text}");
            assert!(ranges.into_iter().all(|it| text.get(it).is_some_and(|it| !it.is_empty())));
        }
    }
}
