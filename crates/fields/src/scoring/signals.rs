//! What tells how often an answer is right.

super::named! {
    /// A signal, with its prior in log odds.
    enum Signal {
        /// Every answer has it.
        Bias = 0.0,

        // Of a value that was chosen among candidates.

        /// The log odds of the choice, once the checks have had their say.
        Odds = 1.0,
        /// How far those are above 20 to 1. Then what goes wrong is seldom the choice.
        HighOdds = -0.4,
        /// Only its place speaks for it.
        Unlabelled = -0.7,
        /// It rests on its label, and this much is lacking in how that fits the field.
        Misfit = -3.0,
        /// No label names the field, so the document's own date or total stands in.
        StandIn = -2.0,
        /// A check that reads it passes.
        Checked = 1.0,
        /// It is printed more than once.
        Repeated = 0.3,
        /// Its label spells the field's name.
        SpelledLabel = 0.5,
        /// It is text at a label, which no pattern bounds.
        FreeText = 0.0,
        SeveralLines = -0.2,
        InProse = 0.0,

        // Of a null.

        Null = 0.0,
        /// The log odds of its choice. They say less, since they are high where nothing is proposed.
        NullOdds = 0.3,
        /// Its label would not have been known in every language.
        UnknownName = -2.0,
        /// Its label would have been known, and no value has it.
        Unnamed = 2.0,
        /// The field's name is spelled on the page.
        Spelled = -1.0,
        /// The share of the page's labels that are unknown.
        UnknownLabels = -1.0,
        /// OCR read the page, and may have missed it.
        Scanned = -0.5,

        // Of its reading.

        ByOcr = 0.0,
        /// How unsure OCR is of its worst word, and of all of them on average.
        WorstWord = -5.0,
        MeanWord = -3.0,
        /// The logarithm of the characters that OCR read for it.
        OcrLength = -0.1,

        // Of what is typed or ticked in a form.

        /// How well its label fits.
        Filled = 4.0,

        // Of a list's cell.

        Cell = 3.0,
        /// The list's amounts make a printed sum, or none of them.
        Summed = 1.0,
        Unsummed = -1.0,
        /// Its rows are lines of a receipt, or of no table at all.
        Inferred = -0.3,
        /// It holds words, which may run on.
        Words = -0.3,
        /// The list may lack rows or columns.
        ListInDoubt = -0.5,

        // By lessons. Nothing is fitted with any, so these keep their priors.

        /// The logarithm of the weight of those that are for a value, or for a null.
        BorneOut = 1.0,
        NullBorneOut = 2.0,
        /// Nothing else speaks for it.
        OnlyTaught = -2.0,
        /// The share of them that are for another.
        Disputed = -5.0,

        /// It has a doubt of its own.
        Doubted = -2.5,
    }
}
