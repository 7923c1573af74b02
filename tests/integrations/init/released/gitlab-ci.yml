# Turn on "Pipelines must succeed". Until then this job only advises.
enforcer:
  stage: test
  image: python:3.13
  needs: []
  inherit:
    default: [tags]
  allow_failure: false
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Install here the programs that your checks need. They run in a clean copy of the repository, so the
  # project's own dependencies go in `[verify] setup`, in enforcer.toml.
  before_script: []
  script:
    - home=$(mktemp -d)
    - git init -q "$home/enforcer"
    - git -C "$home/enforcer" fetch -q --depth=1 https://github.com/_OWNER_/enforcer v0.2.0
    - git -C "$home/enforcer" checkout -q FETCH_HEAD
    - bash "$home/enforcer/requirements/install.sh" "$home"
    - >-
      "$home/venv/bin/python" -I -m enforcer check --replay
      --output gitlab=enforcer-code-quality.json --output junit=enforcer-junit.xml
  artifacts:
    when: always
    reports:
      codequality: enforcer-code-quality.json
      junit: enforcer-junit.xml
