//! What speaks for a candidate or against it. Most are 0 or 1, and none is much more than 1.
//!
//! None depends on a field's name or on a value's own text, so the weights serve any schema.

super::named! {
    /// A feature, with its prior in log odds.
    enum Feature {
        // Of "not there".

        /// Every field has this candidate.
        Absent = 5.0,
        /// The field's name has words that the vocabulary lacks.
        AbsentUnknownName = 0.0,
        /// The document spells the field's name as a label.
        AbsentThoughSpelled = 0.0,
        /// Values of its group have labels, and none of its candidates has one, or other grounds.
        AbsentUnlabelled = 2.0,

        // Of any value.

        /// How well its best label names the field or its role.
        Label = 10.0,
        /// How far that is above the fit of a label with a concept too many.
        GoodLabel = 2.0,
        /// How well a label has the field's own words.
        OwnLabel = 0.0,
        /// No label on the page fits the field better.
        BestLabel = 0.0,
        /// It has a label that is understood, and that names something else.
        OtherLabel = -0.5,
        /// By how much its label fits another field of the schema better.
        Anothers = -3.0,
        /// It has no label, and elsewhere the same value has that of another field.
        RepeatsAnother = -2.0,
        /// No label names the field, so the document's own date or total stands in.
        StandIn = -0.5,
        /// How far into the document it stands.
        Position = -0.3,
        LaterPage = 0.0,
        /// The logarithm of the times that it is printed.
        Repeats = -0.3,
        /// The logarithm of its type's size, against that of the rest.
        Size = 0.0,
        InSentence = 0.0,
        /// Several figures stand on its line, as in a table's row.
        InRow = 0.0,
        /// In a running header or footer.
        InFurniture = 0.0,
        /// OCR can hardly read any of it.
        Noise = -1.2,
        /// How unsure OCR is of it.
        Unsure = -1.0,
        /// Its pattern or its check digits say what it is.
        Evident = 5.0,

        // Of a number.

        /// It is printed as another kind is, such as an amount for a rate.
        OtherKind = -2.0,
        Percentage = 1.0,
        /// A whole number without a currency, where other amounts have cents.
        NoCents = -3.0,
        /// It counts something, as the first of `one month (950 EUR)` does.
        Counts = -4.5,
        /// The less likely way to read `2 150.00`.
        OtherSpacing = -2.5,
        HasCurrency = 0.0,
        Negative = 0.0,
        Zero = 0.0,

        // Of an amount among the sums.

        /// It is what was handed over, less the change.
        Settled = 4.5,
        /// Another amount is that, and differs by more than rounding.
        Unsettled = -2.0,
        /// It is what a payment with no change comes to.
        Paid = 1.5,
        /// It is the sum of amounts before it.
        Sum = 1.0,
        /// It goes into a later total, or is rounded to give one.
        Superseded = -3.0,
        /// It is the largest amount, and a net amount and its tax before it add up to it.
        Taxed = 5.5,
        /// With an amount that is called a tax, it makes another that is printed.
        BeforeTax = -1.5,
        /// Less an amount that is called a tax, it leaves another that is printed.
        AfterTax = 1.5,
        /// It is in another currency than the first total.
        Restated = -5.0,
        /// It is less than half of another total, as the total of a tax is.
        Small = -2.5,
        /// It is a total of nothing.
        ZeroTotal = -6.0,
        Largest = 0.8,
        /// It is called a payment, or the change.
        Payment = 0.0,
        Change = -2.0,
        /// It is what a payment leaves to pay, and the field does not ask for that.
        Remainder = -1.5,
        /// How well its label names a net amount or a tax, and the field asks for a total.
        NamedPart = 0.0,
        /// With another amount it makes the total, as the field's role has it.
        Balanced = 3.0,
        /// The same, and its label is unknown or there is none.
        BalancedAlone = 0.0,
        /// It is a printed percentage of another amount.
        ByRate = 1.0,
        /// It is called a total, and the sums show it to be the field's part of one.
        Implied = 5.0,
        /// It is one of several that add up to what the field asks for.
        Summand = -3.0,
        /// The field asks for what is due, and its label says that, after a total.
        CalledDue = 3.0,
        /// It is the sum of those, and is not printed itself.
        Summed = 15.0,
        /// The field asks for a gross amount, and its label says just that.
        NamedGross = 4.0,

        // Of a date.

        /// It has no marks, is tied to a word, or has a year that is far from ours.
        CodeLike = -2.5,
        /// A time stands beside it.
        Stamped = 1.2,
        /// It stands where a browser prints the day.
        PrintStamp = -1.5,
        /// It may be the document's own, whatever its label.
        AnyDate = 5.0,
        /// Its label says that it is another date, such as that of a delivery.
        OtherDate = -4.0,
        OnlyDate = 2.0,
        /// Every other date has such a label.
        OnlyFreeDate = 1.0,
        FirstDate = 0.3,
        Earliest = 0.0,
        Latest = 0.0,
        /// It starts or ends a range.
        InRange = -1.0,
        /// It follows a place, as at the head of a letter.
        AfterPlace = 1.0,
        /// It stands at the document's number or its title.
        AtNumber = 1.0,

        // Of a code.

        /// Of letters alone, or of a digit or two.
        Unusual = -1.2,
        /// Of letters alone.
        Lettered = -2.0,
        /// It stands beside or under the document's title.
        AtTitle = 1.0,

        // Of a name.

        /// A label has the field's own words, which says more of a name than any layout.
        NameLabel = 4.0,
        /// Its label or heading names the field's side of the document, or the other.
        OwnSide = 9.0,
        OtherSide = -8.0,
        /// It is mostly in small letters, or inside a sentence.
        InProse = -2.0,
        Coded = -4.0,
        /// A person is asked for, and it has a legal form.
        NoPerson = -3.3,

        // Of a name as the issuer's.

        /// 1 for the first name on the page, and less for each one further down.
        First = 4.2,
        LegalForm = 3.3,
        /// Those two again, for a field that asks for a shop, whose sign is not its owner's name.
        FirstOfShop = 1.0,
        FirmOfShop = -1.0,
        Trade = 1.4,
        /// It is the very first name.
        Foremost = 0.5,
        /// It stands under the first price, and not at the bottom.
        AmongItems = -1.0,
        /// A region or a country follows its comma.
        Town = -3.0,
        /// Its type is larger than the rest.
        Large = 2.0,
        /// No name on the page has larger type.
        LargestName = 0.0,
        HasAddress = 2.4,
        /// The lines between it and its address.
        AddressFurther = -0.3,
        /// The address is on its own line, as in a footer or over an envelope's window.
        SendersLine = 2.0,
        /// It has a bare address where an envelope has its window.
        InWindow = -1.0,
        /// It stands under a sender's line.
        UnderSender = -3.0,
        /// A tax or telephone number stands in its block.
        HasNumbers = 1.2,
        HasRegistration = 1.2,
        /// An e-mail or web address spells it.
        HasDomain = 2.2,
        /// An e-mail address spells it as a person's.
        HasMailbox = -2.2,
        Repeated = 1.2,
        /// Its first word starts another name too, as a brand does its owner's.
        Echoed = 0.5,
        /// It follows a greeting, a signature's close or a copyright sign.
        Signs = 1.0,
        /// It is a line of an address, or has a price beside it.
        InAddress = -6.0,
        Priced = -8.0,
        /// Its label or its heading makes it someone else's, such as a bank's or a contact's.
        OthersLabel = -8.0,
        OthersHeading = -5.0,
        /// It is a bank's, on a document that is no statement.
        Bank = -3.0,
        /// An e-mail or web address spells more than its first word.
        WholeDomain = 1.5,
        /// The share of its words that mean nothing, such as `for` and `at`.
        SmallWords = -2.0,
        Honorific = -6.0,
        /// The share of its words that are a label's.
        LabelWords = -1.0,
        HasDigits = -0.5,
        /// It ends as a sentence does.
        Exclaims = -1.5,
        /// It has three letters or fewer.
        Short = -0.5,
        Capitals = 0.0,
        /// It stands in the first fifth of the first page, or in the last of any.
        AtTop = 0.0,
        AtBottom = 0.0,

        // Of a name as the addressee's.

        Addressed = 5.0,
        AddressedFirm = 1.4,
        /// It stands right under another name, as a contact does under a firm.
        UnderName = -2.0,
        /// How much speaks for it as the issuer.
        LikeIssuer = 0.0,
        /// It has the numbers of a letterhead, or stands where a footer does.
        AddresseeHasNumbers = -0.5,
        AddresseeAtBottom = -2.0,
        /// Its label or heading names another role, or it is a line of an address or an item.
        NoAddressee = -4.0,
        AddressedUnderSender = 2.0,
        /// The field asks for a bank or a consignee, which may be neither side, and no label names it.
        MayBeThird = -2.0,
        /// Its label is just `Name`.
        JustName = 8.0,
        /// It is a person's whose e-mail address is printed, as on a business card.
        CardHolder = 6.4,
        SameAsIssuer = -8.0,
        /// It is the issuer's, and the field does not say whose it wants.
        IssuerInstead = 5.0,

        // Of an address, a telephone number or an account.

        /// How well its label names its kind.
        KindLabel = 5.0,
        HasStreet = 1.4,
        HasTown = 1.6,
        HasHouse = 0.5,
        /// Its label or heading names the party.
        PartyNamed = 7.0,
        /// It stands under its party's name or side, or under the other's.
        Owned = 4.5,
        Disowned = -6.0,
        /// It stands under no name, as the issuer's does in a footer.
        Unowned = 2.5,
        /// The same, and the field asks for another party's.
        Strayed = -2.5,
        /// It is the addressee's, and the field does not say whose it wants.
        SecondBest = 1.0,
        InLetterhead = 0.8,

        // Of a currency.

        AtAmount = 6.0,
        /// It is only named.
        NamedCurrency = 5.0,
        /// Several currencies have its sign, and nothing shows which is meant.
        SharedSign = 4.5,
        OfTotal = 4.0,
        /// Its share of all that are printed, if the amounts are in one currency or in several.
        Commonest = 2.5,
        CommonestOfSeveral = 0.3,

        // Of text at a label, and of a value within such text.

        /// How closely the label spells the field's name.
        Spelled = 2.0,
        /// The document spells that name as a label, and this value stands elsewhere.
        Outspelled = -1.5,
        /// How well the label names the field, by its letters or by its meaning.
        Prompted = 0.0,
        /// Other words stand right before the label, or the value follows with no gap or mark.
        PromptFollows = -4.0,
        Unparted = -2.2,
        PromptHasColon = 1.0,
        /// The label is a part of another field's.
        PromptIsAnothers = -5.0,
        PromptInSentence = -3.0,
        /// The label has others beside it, and a value under each.
        HeadsColumn = 1.5,
        BesideHead = -3.0,
        Beside = 0.0,
        Below = -1.0,
        Above = -4.5,
        /// It stands over a label in small print.
        OverCaption = 5.0,
        /// The logarithm of its distance from the label, in heights: to the right, and down.
        Gap = -0.3,
        Drop = -0.7,
        /// The line over or under it has a label and a value in the same two columns.
        InValueColumn = 2.0,
        /// It is such a line's label.
        InLabelColumn = -5.0,

        /// How far it is out of the label's line or column.
        Askew = -1.5,
        /// The label has a value in a likelier place.
        Answered = -5.0,
        /// The same, and that is near and looks unlike a label.
        AnsweredPlainly = -3.0,
        /// Another label stands right before it.
        OthersValue = -6.0,
        LabelLike = -6.0,
        /// It stands in line with the label and has a value beside it, as the next label does.
        NextLabel = -3.0,
        /// Its size or its case is not the label's.
        OtherStyle = 0.6,
        Bracketed = -3.0,
        /// It takes in the lines under it.
        Continued = 0.0,
        /// The same, and its first line is full, or ends in the middle of a phrase.
        Wrapped = 3.0,
        EndsOpen = 3.0,
        /// Its next line starts under its first, which follows the label.
        Hanging = 3.0,
        /// Its lines are further apart than those of a paragraph.
        Loose = -2.5,
        /// Its next line has something beside it.
        NextHasNeighbour = -2.5,
        /// It takes in the next words of its line, across a gap.
        Extended = -1.5,
        /// It is no value of the field's kind, and has none in it.
        LacksKind = -3.0,
        /// It is more than a value of that kind that it has in it.
        AroundKind = -1.0,

        // Of a value in running text.

        /// How well the term that is defined as it names the field.
        Defined = 10.3,
        /// The document says that it was made on this date.
        OwnDate = 9.5,
        /// How much of the field's name stands near it, and of its description.
        Stated = 8.6,
        Described = 1.5,
        /// How far it is from those words, and how many values lie between.
        Far = -3.0,
        Skipped = -1.8,
        /// It comes before them.
        Reversed = -1.0,
        /// A word next to them makes another term, as in `Additional Rent`.
        Narrowed = -2.0,
        /// It is a limit or a case.
        Conditional = -2.8,
        /// It is a name near the field's words. A party's role is named all over.
        NameNear = -3.4,
        /// It is the first value of a clause whose heading names the field.
        UnderHeading = 7.2,
        /// How well the heading of its clause names the field.
        Heading = 1.2,
        /// How far into the text it stands.
        Later = -1.0,
        /// Its sentence says which law governs, or where a party was founded.
        Governs = 3.0,
        Founded = -4.0,
        /// It is of a sort that the field does not speak of.
        Unasked = -2.5,
        /// It is a name with a legal form, one of a single word, or a term such as `the Bank`.
        Firm = 0.8,
        OneWord = -1.5,
        Term = -3.0,
        /// It may be near its label by chance: in running text, or in a table of contents.
        ByChance = -4.5,

        // By lessons. Nothing is fitted with any, so these keep their priors.

        /// The share of the lessons that are for it, or for "not there".
        Taught = 16.0,
        AbsentTaught = 4.0,
        /// By how much more they are for another.
        Untaught = -6.0,
        /// It stands where a value stood that was wrong.
        Rejected = -10.0,
    }
}
