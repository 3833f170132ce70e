SELECT settlement_date, currency_code, sum(amount) AS amount
FROM {{ source('loadgate', 'vendor_settlement') }}
GROUP BY settlement_date, currency_code
