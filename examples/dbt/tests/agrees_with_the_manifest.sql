-- Any row that this returns is a day on which the model and the manifest disagree.
SELECT *
FROM {{ ref('daily_settlement') }} AS model
FULL JOIN (
    SELECT business_date AS settlement_date, currency AS currency_code, sum(amount_total) AS stated
    FROM {{ source('loadgate', 'daily_totals') }}
    WHERE feed = 'vendor_settlement'
    GROUP BY business_date, currency
) AS manifest USING (settlement_date, currency_code)
WHERE model.amount IS DISTINCT FROM manifest.stated
