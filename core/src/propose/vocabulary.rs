//! What banks and processors call things. A word that is lacking here costs a question, and never a total.

use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Words between spaces. `_` joins a phrase, and `*` marks one that may be part of a longer word.
pub(super) struct Words(Vec<(String, bool)>);

/// The words of a text, in lower case and without accents. `NetAmount`, `net_amount` and `Net amount` have the same.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in text.nfkd().filter(|character| !is_combining_mark(*character)).nfc() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    let lower = spaced.to_lowercase();
    lower
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

impl Words {
    fn of(list: &str) -> Self {
        Self(list.split_whitespace().map(|entry| (words(entry).join(" "), entry.starts_with('*'))).collect())
    }

    pub fn among(&self, words: &[String]) -> bool {
        let text = format!(" {} ", words.join(" "));
        let stands_alone = |at: usize, length: usize| text[..at].ends_with(' ') && text[at + length..].starts_with(' ');
        self.0
            .iter()
            .any(|(entry, is_stem)| text.match_indices(entry).any(|(at, _)| *is_stem || stands_alone(at, entry.len())))
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.among(&words(text))
    }

    /// Whether the text is one of them, and nothing else.
    pub fn has(&self, text: &str) -> bool {
        let phrase = words(text).join(" ");
        self.0.iter().any(|(entry, _)| *entry == phrase)
    }

    /// What is left of a word without one of them: "anfangs" of "anfangssaldo".
    pub fn rest_of<'a>(&self, word: &'a str) -> Option<&'a str> {
        self.0
            .iter()
            .filter_map(|(entry, _)| word.strip_suffix(entry).or(word.strip_prefix(entry)))
            .min_by_key(|rest| rest.len())
    }
}

macro_rules! vocabulary {
    ($($(#[$doc:meta])* $name:ident = $list:literal;)*) => {
        $($(#[$doc])* pub(super) static $name: LazyLock<Words> = LazyLock::new(|| Words::of($list));)*
    };
}

vocabulary! {
    /// Headers of what is about a person.
    PERSONAL = "surname firstname lastname address street postcode postal zip email e_mail mail phone telephone mobile iban
        account_number ssn social_security tax_id tax_number tin national_insurance passport birth dob cardholder payee payer
        beneficiary *vorname *nachname *adresse *anschrift *straße *strasse plz *steuernummer steuer_id *geburt *empfänger
        *kontoinhaber auftraggeber prénom courriel dirección apellido apellidos correo nif cpf indirizzo cognome codice_fiscale bsn";
    NAME = "name names nom nombre nome naam";
    /// Beside a word for a name: it is no person's.
    OF_THINGS = "product item file store shop merchant bank category plan service project company brand report";
    AMOUNT = "amount amounts amt value total sum *betrag umsatz summe montant importe monto cantidad importo importi
        *bedrag valor montante valoare suma summa *belopp *beløb *beløp upphæð kwota částka čiastka objem összeg
        määrä сумма сума iznos znesek tutar tutarı ποσό jumlah nominal số_tiền *金額 *金额 *금액 จำนวนเงิน סכום المبلغ";
    NET_OR_GROSS = "net *netto neto gross *brutto brut bruto lordo líquido";
    NET = "net *netto neto líquido";
    FEE = "fee fees commission commissions *gebühr *entgelt provision kosten frais comisión comisiones commissioni tarifa
        taxa prowizja opłata poplatek avgift gebyr комиссия *手数料 *手续费";
    /// Figures that are a part of an amount.
    PART = "tax taxes vat gst mwst ust tva iva btw tip tips discount discounts shipping cashback subtotal";
    NOT_MONEY = "rate rates quantity qty percent units shares price points miles *kurs taux cours cambio koers курс";
    FOREIGN = "original orig foreign presentment *fremd *ursprung *ursprüng *origin étrangère extranjera estera *海外";
    BALANCE = "balance bal *saldo solde *kontostand *guthaben sold zůstatek zostatok egyenleg bakiye atlikums likutis
        stanje staða jääk *остаток *залишок баланс υπόλοιπο số_dư *残高 *余额 *餘額 *잔액 ยอดคงเหลือ יתרה الرصيد";
    /// Which of its ends a balance is, and what else may stand beside that.
    BALANCE_END = "opening closing beginning ending starting start end previous prior final initial brought carried forward
        fwd b f c as of at on the statement account period day available ledger anfangs anfang schluss alter neuer tages
        am vom per begin eind vorig nieuw anterior atual actual inicial dia do em al iniziale finale contabile disponibile
        ancien nouveau précédent au ingående utgående początkowe końcowe počáteční konečný nyitó záró alg lõpp sākuma beigu
        pradžiai pabaigai входящий исходящий начальный конечный на";
    /// Labels of rows that state a sum, besides those that the reader knows.
    TURNOVER = "turnover käive apgrozījums apyvarta оборот обороты итого obrat obroty zwischensumme übertrag toplam
        összesen yhteensä celkem razem soma brought_forward carried_forward";
    OUT = "debit debits debited dr db dbit withdrawal withdrawals withdrawn out outflow outgoing spent sent expense
        expenses soll *belastung *ausgang *ausgehend ausgabe ausgaben lastschrift af uit *debet debito débitos uscita uscite addebito
        addebiti dare cargo cargos egreso egresos retiro retiros gasto gastos debe saída saídas uttag ut ud hævet
        obciążenie obciążenia wypłata wydatki výdaj výdaje terhelés borç isplata duguje расход разход видаток списание дебет χρέωση
        *出金 *支払 *支出 *引出 *출금 חובה مدين";
    IN = "credit credits credited cr crdt deposit deposits in inflow incoming received receipts income haben *gutschrift
        *eingang *eingehend einnahme einnahmen bij kredit credito créditos entrata entrate accredito accrediti avere abono abonos
        ingreso ingresos depósito depósitos haber entrada entradas insättning inn ind indsat uznanie uznania wpłata wpływy
        příjem příjmy jóváírás alacak uplata potražuje приход поступление зачисление кредит πίστωση *入金 *預り *預入 *收入
        *存入 *입금 זכות دائن";
    /// Headers of a column that may say which way money went.
    KIND = "type kind sign direction indicator dc cd d_c c_d s_h *typ art *umsatzart *buchungsart *kennzeichen tipo sens
        soort signo segno natureza rodzaj тип *区分";
    /// Headers of a column that does not.
    DETAIL = "description details detail memo note notes narrative narration particulars text item payee name merchant vendor
        supplier customer counterparty category categories entity department area reference account card member cardholder
        currency country city state address location status time method brand channel source product sku label tags comment
        *zweck *empfänger *beschreibung *kategorie *konto libellé concepto descripción descrição histórico descrizione
        omschrijving naam opis popis описание *摘要 *内容";
    IDENTIFIER = "id identifier number num no nr ref reference code zip phone sku iban voucher cheque check chq doc docto
        *nummer *beleg numero";
    CURRENCY = "currency ccy cur curr *währung *waehrung devise moneda divisa moeda *valuta valiuta valuutta waluta měna munt
        pénznem валюта *通貨 *币种";
    MINOR_UNITS = "cents cent pence minor centavos öre øre";
    /// Whole headers.
    STATUS = "status state transaction_status payment_status booking_status balance_impact info buchungsstatus umsatzstatus
        zustand statut état estado stato situação stav stan állapot tila durum статус";
    /// Those of them that may be about something else. A "State" may be Ohio.
    MAYBE_STATUS = "state info état estado stato stav stan";
    BOOKED = "completed complete posted paid ok success successful succeeded settled cleared booked processed executed done
        captured reconciled credit debit gebucht umsatz_gebucht abgeschlossen ausgeführt terminé effectué completado
        completada concluído completata eseguito contabilizzato voltooid bokförd utförd bokført udført zaksięgowana
        zrealizowana provedeno dokončeno выполнен выполнено исполнено";
    NOT_BOOKED = "pending declined denied failed rejected void voided cancelled canceled reverted expired memo unposted
        authorized authorised vorgemerkt umsatz_vorgemerkt ausstehend abgelehnt fehlgeschlagen reserviert en_attente refusé
        annulé pendiente rechazado cancelado pendente recusado in_sospeso rifiutato annullato in_behandeling geweigerd
        mislukt reserverat reservert oczekująca odrzucona отклонен отменен в_обработке";
}

/// A word for a balance, with nothing but words for which it is: "Opening balance", "Endsaldo", "Solde au 31/12".
pub(super) fn is_balance_label(text: &str) -> bool {
    let all: Vec<String> = words(text).into_iter().filter(|word| !word.contains(char::is_numeric)).collect();
    let names_it = |word: &String| BALANCE.rest_of(word).is_some_and(|rest| rest.is_empty() || BALANCE_END.has(rest));
    let is_filler = |word: &String| BALANCE_END.has(word) || crate::value::months::named(word).is_some();
    all.iter().any(names_it) && all.iter().all(|word| names_it(word) || is_filler(word))
}

/// In these, money has no decimals as a rule, and a comma groups thousands.
pub(super) fn is_east_asian(text: &str) -> bool {
    text.contains(
        |letter| matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_whatever_their_case_and_accents_and_only_stems_within_others() {
        assert!(OUT.are_in("DÉBIT euros") && AMOUNT.are_in("Buchungsbetrag") && OUT.are_in("お支払金額"));
        assert!(!OUT.are_in("Payout") && !BALANCE.are_in("Global") && !BOOKED.has("Not completed"));
        for (label, is_one) in
            [("Endsaldo", true), ("Solde au 31/12", true), ("Balance transfer", false), ("Ballet", false)]
        {
            assert_eq!(is_balance_label(label), is_one, "{label}");
        }
    }
}
