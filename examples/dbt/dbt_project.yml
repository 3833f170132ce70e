name: settlement_reports
profile: settlement_reports
flags:
  send_anonymous_usage_stats: false
