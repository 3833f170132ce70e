sources:
  - name: loadgate
    schema: reporting
    tables:
      - name: vendor_settlement
        description: Only the rows that count. It needs no de-duplication.
      - name: daily_totals
        description: What counts for each feed, vendor, business date and currency.
      - name: manifest
        description: Every load, counted or not.
        config:
          loaded_at_field: received_at
          freshness:
            error_after: { count: 26, period: hour }
        columns:
          - name: load_id
            data_tests: [unique, not_null]
