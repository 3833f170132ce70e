<?xml version="1.0" encoding="UTF-8"?>
<Envelope xmlns:c="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><c:Document><c:BkToCstmrStmt><c:Stmt>
<c:Id>7</c:Id><c:Acct><c:Id><c:Othr><c:Id>12 345</c:Id></c:Othr></c:Id></c:Acct>
<c:Bal><c:Tp><c:CdOrPrtry><c:Cd>PRCD</c:Cd></c:CdOrPrtry></c:Tp><c:Amt Ccy="CHF">5</c:Amt><c:CdtDbtInd>DBIT</c:CdtDbtInd><c:Dt><c:Dt>2026-05-28</c:Dt></c:Dt></c:Bal>
<c:Bal><c:Tp><c:CdOrPrtry><c:Cd>CLBD</c:Cd></c:CdOrPrtry></c:Tp><c:Amt Ccy="CHF">75.00</c:Amt><c:CdtDbtInd>CRDT</c:CdtDbtInd><c:Dt><c:DtTm>2026-05-30T23:59:00-08:00</c:DtTm></c:Dt></c:Bal>
<c:Bal><c:Tp><c:CdOrPrtry><c:Cd>CLAV</c:Cd></c:CdOrPrtry></c:Tp><c:Amt Ccy="CHF">1</c:Amt><c:CdtDbtInd>CRDT</c:CdtDbtInd><c:Dt><c:Dt>2026-05-31</c:Dt></c:Dt></c:Bal>
<c:Ntry><c:Amt Ccy="CHF">100</c:Amt><c:CdtDbtInd>CRDT</c:CdtDbtInd><c:Sts><c:Cd>BOOK</c:Cd></c:Sts><c:BookgDt><c:DtTm>2026-05-29T10:00:00</c:DtTm></c:BookgDt><c:NtryDtls>
<c:TxDtls><c:Amt Ccy="EUR">60</c:Amt><c:CdtDbtInd>DBIT</c:CdtDbtInd><c:RltdPties><c:Dbtr><c:Pty><c:Nm>One</c:Nm></c:Pty></c:Dbtr></c:RltdPties></c:TxDtls><c:TxDtls/>
</c:NtryDtls><c:AddtlNtryInf>Batch</c:AddtlNtryInf></c:Ntry>
<c:Ntry><c:Amt Ccy="CHF">9</c:Amt><c:CdtDbtInd>DBIT</c:CdtDbtInd><c:Sts><c:Cd>PDNG</c:Cd></c:Sts></c:Ntry>
<c:Ntry><c:Amt Ccy="CHF">020.</c:Amt><c:CdtDbtInd>DBIT</c:CdtDbtInd><c:RvslInd>true</c:RvslInd><c:Sts>BOOK</c:Sts><c:ValDt><c:Dt>2026-06-02</c:Dt></c:ValDt><c:AcctSvcrRef>B2</c:AcctSvcrRef>
<c:BkTxCd><c:Domn><c:Cd>PMNT</c:Cd><c:Fmly><c:Cd>RCDT</c:Cd><c:SubFmlyCd>RRTN</c:SubFmlyCd></c:Fmly></c:Domn></c:BkTxCd><c:NtryDtls><c:TxDtls>
<c:Refs><c:EndToEndId>E2</c:EndToEndId></c:Refs><c:RltdPties><c:Cdtr><c:Pty><c:Nm>M&#252;ller &amp; Söhne</c:Nm></c:Pty></c:Cdtr></c:RltdPties>
<c:RmtInf><c:Ustrd><![CDATA[<back>]]></c:Ustrd></c:RmtInf></c:TxDtls></c:NtryDtls></c:Ntry>
</c:Stmt></c:BkToCstmrStmt></c:Document></Envelope>
