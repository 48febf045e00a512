//! What an e-invoice says that the preset has no field for.

use medialens_office::invoice::{Amount, EInvoice};
use medialens_plugin_api::Doubt;
use serde_json::json;

use crate::note::Note;

/// Makes a credit note negative. Returns the notes on the invoice, and the doubts about its total.
pub(super) fn apply(read: &mut EInvoice) -> (Vec<Note>, Vec<Doubt>) {
    let (mut notes, mut doubts) = (Vec::new(), Vec::new());
    if read.is_credit_note && read.invoice.total.is_some_and(|it| it.0.is_sign_negative()) {
        // By the standard that is a charge, but programs write it for a refund.
        notes.push("it is a credit note, and its XML has negative amounts already".into());
        doubts.push(Doubt::MinusSign);
    } else if read.is_credit_note {
        notes.push("it is a credit note, so its amounts are negative".into());
        read.invoice.negate();
        read.prepaid.iter_mut().for_each(|it| it.0 = -it.0);
    }
    if let Some(kind) = read.special_kind() {
        notes.push(format!("its type is: {kind}").into());
        doubts.push(Doubt::InvoiceType { kind: kind.into() });
    }
    let (total, prepaid) = (read.invoice.total, read.prepaid.filter(|it| !it.0.is_zero()));
    let due = read.invoice.amount_due.or_else(|| Some(Amount(total?.0.checked_sub(prepaid?.0)?)));
    if let Some(due) = due.filter(|due| Some(*due) != total) {
        let paid = prepaid.map(|it| format!("{it} was paid in advance, and ")).unwrap_or_default();
        notes.push(format!("{paid}{due} is due").into());
        // Rounding to the smallest coin needs no look.
        let is_rounded = prepaid.is_none()
            && total.is_some_and(|it| it.0.saturating_sub(due.0).trunc().is_zero());
        doubts.extend((!is_rounded).then(|| Doubt::AmountDue { amount: json!(due) }));
    }
    (notes, doubts)
}
