//! The morning's message: how yesterday stands, and a checkpoint that thereby leaves the server.

use chrono::{Days, NaiveDate};
use loadgate_core::assure::day::DayLine;
use loadgate_core::{limits, on_one_line};
use serde_json::json;
use sqlx::PgConnection;

use super::AlertSettings;
use crate::open::day;
use crate::scope::Visible;
use crate::{Result, Service, audit};

/// Once a day, however many servers there are. A server that was down at the time sends it late.
pub(super) async fn write_if_due(service: &Service, db: &mut PgConnection, settings: &AlertSettings) -> Result<()> {
    let now = sqlx::query_scalar!(r#"SELECT loadgate.clock() AS "now!""#)
        .fetch_one(&mut *db)
        .await?
        .with_timezone(&settings.timezone);
    let claim = sqlx::query!(
        "INSERT INTO loadgate.digests SELECT $1 FROM loadgate.channels WHERE 'digest' = ANY (topics) LIMIT 1
         ON CONFLICT DO NOTHING",
        now.date_naive()
    );
    if now.time() < settings.digest_at || claim.execute(&mut *db).await?.rows_affected() == 0 {
        return Ok(());
    }
    let audiences = sqlx::query_scalar!(
        "SELECT DISTINCT loadgate.feeds_of(feeds) FROM loadgate.channels WHERE 'digest' = ANY (topics)"
    );
    for feeds in audiences.fetch_all(&mut *db).await? {
        write(service, db, Visible::whole(feeds.into()), now.date_naive() - Days::new(1)).await?;
    }
    Ok(())
}

/// For the channels that take just these feeds.
async fn write(service: &Service, db: &mut PgConnection, visible: Visible, date: NaiveDate) -> Result<()> {
    let day = day::of(service, db, &visible.feeds, date, None, 0..0).await?;
    let checkpoint = audit::head(&mut *db).await?;
    let alerts = super::find(&mut *db, &visible, Some(false), i64::MAX, limits::PAGE_ITEMS).await?;
    let (trust, doubts) = day.verdict();

    let shown = &day.lines[..day.lines.len().min(limits::PAGE_ITEMS as usize)];
    let figure = |line: &DayLine| if line.counted_rows > 0 { format!(", {}", line.counted) } else { String::new() };
    let vendors =
        shown.iter().map(|line| format!("- {} in {}: {}{}", line.vendor, line.feed, line.words(), figure(line)));
    let unlisted = (day.lines.len() > shown.len()).then(|| format!("- and {} more", day.lines.len() - shown.len()));
    let open = alerts.iter().map(|alert| format!("- {}: {}", alert.feed, alert.title));
    let paragraphs: [Vec<String>; 4] = [
        doubts.into_iter().map(|(_, said)| said).collect(),
        vendors.chain(unlisted).collect(),
        [if alerts.is_empty() { "No alert is open." } else { "Open alerts:" }.to_owned()]
            .into_iter()
            .chain(open)
            .collect(),
        vec![
            "Keep this audit checkpoint. It exposes any later rewriting of the trail:".to_owned(),
            json!(checkpoint).to_string(),
        ],
    ];
    let text = |lines: &Vec<String>| lines.iter().map(|line| on_one_line(line)).collect::<Vec<_>>().join("\n");
    let data = json!({
        "title": format!("{}: {}", date.format("%A %-d %B %Y"), trust.words()),
        "text": paragraphs.iter().filter(|lines| !lines.is_empty()).map(text).collect::<Vec<_>>().join("\n\n"),
        "path": format!("/?date={date}"),
        "business_date": date,
        "trust": trust,
        "checkpoint": checkpoint,
    });
    let insert = sqlx::query!(
        "INSERT INTO loadgate.outbox (channel, kind, data)
         SELECT name, 'digest', $1 FROM loadgate.channels WHERE 'digest' = ANY (topics)
           AND loadgate.feeds_of(feeds) IS NOT DISTINCT FROM $2",
        data,
        visible.feeds.names()
    );
    Ok(insert.execute(db).await.map(drop)?)
}
