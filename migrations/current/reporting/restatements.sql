CREATE OR REPLACE VIEW loadgate.restated_periods AS
SELECT feed.name AS feed, period.first_day, period.last_day, period.closed_at, period.totals AS totals_at_close,
       restatement.review_id, restatement.at AS restated_at, restatement.totals AS totals_after
FROM loadgate.restatements restatement
JOIN loadgate.periods period ON period.id = restatement.period_id
JOIN loadgate.feeds feed ON feed.id = period.feed_id;

CREATE OR REPLACE VIEW reporting.restatements WITH (security_barrier) AS
SELECT * FROM loadgate.restated_periods WHERE feed <> ALL (array(TABLE loadgate.hidden_feeds));
