- insert:
    - id: advisor
      name: dsh-advisor-rs
    # A row of its own, with no config, so that no setting can take the preset away.
    - id: advisor-preset
      name: dsh-advisor-rs/preset
