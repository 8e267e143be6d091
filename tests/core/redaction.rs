//! Tests for which text the redactor replaces and which it preserves. All keys and tokens are generated at run time.

use dsh_advisor_rs::config::Privacy;
use dsh_advisor_rs::redact::TextContext;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::support::*;

fn redact_text(text: &str) -> String {
    Privacy::default().create_redactor("salt").redact(text).to_string()
}

/// Pairs of a template and a secret length. In a template, `@` is the position of the secret and `§` is a literal `@`.
#[rustfmt::skip]
pub const SECRET_TEMPLATES: &[(&str, usize)] = &[
    ("export MOONSHOT_KEY=sk-@", 48), ("401 for key sk-or-v1-@.", 40), ("{\"log\":\"line\\nsk-@\"}", 32),
    ("client = Client(\"LTAI@\")", 20), ("SecretId AKID@", 32), ("volc AKLT@ expired", 43), ("bce-v3/ALTAK-@", 21),
    ("remote: gho_@", 36), ("gsk_@", 52), ("SG.@", 43), ("whsec_@", 32), ("hvs.@", 24), ("bot 123456789:AA@", 33),
    ("glm 0123456789abcdef0123456789abcdef.@", 16), ("https://open.feishu.cn/open-apis/bot/v2/hook/@", 36),
    ("https://oapi.dingtalk.com/robot/send?access_token=@&x=1", 64), ("/cgi-bin/webhook/send?key=@", 36),
    ("jwt eyJhbGciOiJub25lIn0.eyJhIjoxfQ.@", 43), ("-H 'authorization: bearer @'", 30), ("X-Api-Key: @", 24),
    ("Authorization: token @", 40), ("Authorization: @", 32), ("Proxy-Authorization: Basic @==", 22),
    ("Cookie: theme=dark; sid=@; lang=en", 26), ("\"set-cookie\": \"_s=@; Path=/\"", 32),
    ("-----BEGIN EC PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n@\nAb==\n-----END EC PRIVATE KEY-----", 64),
    ("12: -----BEGIN PRIVATE KEY-----\n13: @\n14: -----END PRIVATE KEY-----", 64),
    ("+-----BEGIN PGP PRIVATE KEY BLOCK-----\n+\n+@\n", 64), ("@\nZg==\n-----END RSA PRIVATE KEY-----", 64),
    ("\"private_key\": \"-----BEGIN PRIVATE KEY-----\\n@\\n-----END PRIVATE KEY-----\\n\"", 64),
    ("amqp://guest:@§mq.example.invalid/", 12), ("mongodb+srv://u:p§@§db.example.invalid/x", 12),
    ("https://@§git.example.invalid/r.git", 40), ("curl -s -u admin:@ http://localhost", 12),
    ("mysqldump -uroot -p@ shop", 12), ("sshpass -p '@' ssh host", 12), ("docker login -u me -p @", 16),
    ("redis-cli -a @ ping", 16), ("deploy --api-key @ --yes", 24), ("run --token=@", 24), ("PGPASSWORD=@ psql", 12),
    ("  41:   password: @", 14), ("-  client_secret: '@'", 30), ("<password>@</password>", 12),
    ("Server=db;User Id=sa;Password=@;Encrypt=true", 14), ("'password' => '@',", 12), ("os.environ[\"API_KEY\"] = \"@\"", 24),
    ("const apiKey: string = \"@\";", 24), ("{\\\"refresh_token\\\":\\\"@\\\"}", 30), ("define('DB_PASSWORD', '@');", 14),
    ("- name: DB_PASSWORD\n  value: @", 14), ("machine h login me password @", 14), ("my password is @, ok?", 12),
    ("SECRET_KEY_BASE=@", 64), ("spring.datasource.password=@", 12), ("client-key-data: @", 80), ("\"auth\": \"@\"", 28),
    ("管理员密码是@，请保密", 12), ("密钥： @", 24), ("?sv=2024&sig=@", 43), ("password: open sesame @", 12),
    ("app/.env:3:UPSTREAM=@", 12), ("Found 1 match\n\n.env.local\nLine 2: UPSTREAM=@", 12),
    ("--- a/.env\n+++ b/.env\n§§ -1 +1 §§\n+UPSTREAM=@", 12), ("+++ b/.env\n+# was sk-@\n+PORT=1", 32),
    ("https://@:x-oauth-basic§git.example.invalid/r.git", 40), ("API_KEY=Bearer @", 30),
    ("TOKEN=\x1b[1m@\x1b[0m\r\n", 20),
];

pub fn insert_secret(template: &str, secret: &str) -> String {
    template.replace('@', secret).replace('§', "@")
}

#[test]
fn redacts_every_secret_format_for_any_value() {
    let mut leaks = Vec::new();
    for (template, length) in SECRET_TEMPLATES {
        for seed in 0..200 {
            let secret = generate_random_string(seed, *length);
            let redacted = redact_text(&insert_secret(template, &secret));
            if redacted.contains(&secret[..8]) || redacted.contains(&secret[length - 8..]) {
                leaks.push(redacted);
                break;
            }
        }
    }
    assert_eq!(leaks, [""; 0]);
}

#[test]
fn redacts_human_chosen_passwords() {
    for (template, secret) in [
        ("DB_PASSWORD=@", "opensesame"),
        ("password: @", "hunter2"),
        ("password: @\n", "opensesame"),
        ("password = @", "Summer2026!"),
        ("login(password='@')", "p@ss w0rd&x"),
        ("postgres://app:@§db/app", "letmein"),
        ("密码：@", "123456"),
    ] {
        let redacted = redact_text(&insert_secret(template, "\u{1}").replace('\u{1}', secret));
        assert!(!redacted.contains(secret), "{redacted}");
    }
}

#[test]
fn preserves_code_without_secrets() {
    let modified_lines: Vec<_> = [
        "let token = self.tokens[self.pos].clone();",
        "password: hashedPassword,",
        "def connect(host, password=None, api_key: str = \"\"):",
        "connect(user=user, password=password)",
        "self.password = value",
        "secret: Option<String>,",
        "password: z.string().min(8),",
        "\"password\": \"Password is required\"",
        "\"password\": \"请输入密码\"",
        "PASSWORD=$DB_PASSWORD TOKEN=$(cat token.txt) SECRET=${SECRET:-}",
        "API_KEY=<your key> API_KEY=your-api-key-here API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
        "password: '{{ vault_password }}'",
        "headers.Authorization = `Bearer ${token}`",
        "Basic authentication is supported.",
        "TOKEN_URL=https://example.invalid/oauth/token",
        "PWD=/home/dev/project OLDPWD=/tmp",
        "key: 'user-profile-settings-panel-open'",
        "primary_key=True, sort_key=lambda row: row[0]",
        "tests: 12 pass, 0 fail; pass: 12",
        "mysql -u root -p shop",
        "docker run mysql -p 3306:3306",
        "postgres://user:password@localhost/db and postgres://u:${PASS}@h/db",
        "sk-learn-compatible-estimators and ms-python.python-environment-manager-tools",
        "npm_config_registry_for_private_packages=1",
        "credentials: 'include',",
        "author: Jane, signature: fn(&str) -> bool",
        "if (password !== confirmPassword) throw new Error('mismatch')",
        "const secret = await loadSecret(name)",
        "The password must have at least eight characters.",
        "Enter password: ",
        "密码错误，请重试。令牌已过期",
        "const port = process.env.PORT\nLine 3: a=b",
        "document.cookie = name + '=' + value",
        "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "const END = '-----END PRIVATE KEY-----'",
    ]
    .into_iter()
    .map(|line| (line, redact_text(line)))
    .filter(|(line, redacted)| line != redacted)
    .collect();
    assert_eq!(modified_lines, []);
}

#[test]
fn uses_same_placeholder_for_every_occurrence_in_session() {
    let secret = generate_random_string(1, 14);
    let redactor = Privacy::default().create_redactor("salt");
    let redacted = redactor.redact(format!("{secret} then DB_PASSWORD={secret}"));
    let placeholder = redacted.split(' ').next().unwrap();
    assert!(placeholder.starts_with("[REDACTED:password:"));
    assert_eq!(*redacted, format!("{placeholder} then DB_PASSWORD={placeholder}"));
    assert_eq!(*redactor.redact(format!("x{secret}y")), format!("x{placeholder}y"));
    let other_session_text =
        Privacy::default().create_redactor("another session").redact(format!("DB_PASSWORD={secret}"));
    assert!(!other_session_text.contains(placeholder));
}

#[test]
fn applies_extra_patterns_when_builtin_rules_are_disabled() {
    let privacy =
        Privacy { redact_secrets: false, extra_patterns: vec![r"\b(cust|acct)-\d+\b".into()], ..Privacy::default() };
    let redacted = privacy.create_redactor("").redact("客户cust-4711, password: hunter2");
    assert!(redacted.starts_with("客户[REDACTED:custom:") && redacted.ends_with("], password: hunter2"), "{redacted}");
}

fn redact_with_context(context: TextContext, text: &str) -> String {
    Privacy::default().create_redactor("salt").redact_with_context(context, text).to_string()
}

#[test]
fn label_detection_depends_on_text_context() {
    for (context, text, is_redacted) in [
        (TextContext::Settings, "password = opensesame", true),
        (TextContext::Code, "password = opensesame", false),
        (TextContext::Code, "password = 'opensesame'", true),
        (TextContext::Prose, "the password is opensesame, try it", true),
        (TextContext::Prose, "the password is stored in opensesame", false),
        (TextContext::Command, "psql 'host=db password=opensesame'", true),
        (TextContext::Unknown, "DB_PASSWORD_REPLICA=say opensesame", true),
        (TextContext::Unknown, "DB_PASSWORD_FILE=opensesame", false),
        (TextContext::Unknown, "./.env-4-REGION=opensesame", true),
        (TextContext::Unknown, "PASS api/v2/opensesame2.test.ts", false),
    ] {
        assert_eq!(redact_with_context(context, text).contains("opensesame"), !is_redacted, "{text}");
    }
}

#[test]
fn redacts_high_entropy_string_unless_it_is_hash_or_id() {
    let count_unredacted = |template: &str| {
        (0..500)
            .filter(|seed| {
                redact_text(&insert_secret(template, &generate_random_string(*seed, 32)))
                    == insert_secret(template, &generate_random_string(*seed, 32))
            })
            .count()
    };
    assert_eq!(
        ["using acme_@ now", "@", "GET /v1/@/x", "\"requestId\": \"@\"", "sha512-@"].map(count_unredacted),
        [0, 0, 0, 500, 500]
    );
}

#[test]
fn redacts_short_known_secret_only_as_complete_token() {
    let redacted = redact_text("DB_PASSWORD=481516\norder 94815160, typed 481516");
    assert!(redacted.contains("94815160") && redacted.matches("[REDACTED:").count() == 2, "{redacted}");
}

#[test]
fn redacts_secret_file_content_and_preserves_command() {
    let secret = format!("W!{}", generate_random_string(3, 8));
    let mut host = MockHost::new_on_demand(json!({}));
    host.workspace.write_file("api/.env", &format!("MAILER={secret}\nREGION=eu-west-1\n"));
    host.start_turn("Go.").mock_bash("grep -rh MAILER . | cut -c8-", &format!("{secret} in eu-west-1"));
    host.mock_bash("cat other/.env && pytest", "TOWN=northland\n1 failed in 1s\n[exit code: 1]");
    host.mock_bash("cat other/.env", "started background job bash-1");
    host.call_tool("job_output", json!({ "job_id": "bash-1" }), "TOWN=northland");
    host.call_tool("bash", json!({ "command": "cat credentials", "workdir": ".aws" }), "town = northland");
    host.mock_bash("printenv DB_PASSWORD", "northland");
    host.mock_bash("echo \"using $DB_PASSWORD\"", "using northland7");
    host.mock_bash("cat other/.env; echo $DB_PASSWORD", "town = northland");
    host.mock_bash("pytest --dsn 'password=northland dbname=shop'", "1 passed in 1s");
    host.mock_bash("grep -eTOWN other/.env", "TOWN=northland");
    host.mock_bash("rg -n --hidden TOWN", "other/.env\n1:TOWN=northland");
    host.mock_bash("cat credentials.json", "{ \"town\": \"northland\" }");
    host.consult_advisor();
    let prompt = host.get_last_request_text();
    assert_contains!(prompt, "in eu-west-1", "cat other/.env && pytest", "1 failed in 1s", "TOWN=[REDACTED");
    assert!(!prompt.contains(&secret) && !prompt.contains("northland"), "{prompt}");
}

#[test]
fn normalizes_privacy_rules_and_warns_about_unmatched_tool() {
    let privacy = json!({ "toolPolicies": { "Bash": "exclude", "crm": "exclude" }, "extraPatterns": [r"ACME-\d+ "] });
    let mut host = MockHost::new_on_demand(json!({ "privacy": privacy }));
    host.log.push(dsh_advisor_rs::protocol::LogEntry::Tools(vec!["pwsh".into()]));
    host.start_turn("Look at ACME-4711.").call_tool("pwsh", json!({ "command": "dir" }), "northland");
    host.call_tool("job_output", json!({ "job_id": "1" }), "northland");
    host.consult_advisor();
    assert!(!host.get_last_request_text().contains("4711") && !host.get_last_request_text().contains("northland"));
    assert_contains!(host.warnings.concat(), "names crm, but");
}

const LABELS: &[&str] =
    &["DB_PASSWORD", "DB_PASSWORD_READONLY", "JWT_SECRET", "GITEA_TOKEN_CI", "SMTP_PASS", "API_KEY"];

proptest! {
    #![proptest_config(create_proptest_config(10_000))]

    #[test]
    fn redacts_any_generated_password(
        password in "[!-~][ -~]{10,22}[!-~]", label in select(LABELS), format_index in 0..9usize,
    ) {
        let lowercase_label = label.to_lowercase();
        let quoted_password = json!(password);
        let (context, text) = match format_index {
            0 => (TextContext::Settings, format!("HOME=/root\n{label}={password}\nLANG=C")),
            1 => (TextContext::Unknown, format!("{label}={password}")),
            2 => (TextContext::Settings, format!("[db]\n{lowercase_label} = {password}")),
            3 => (TextContext::Settings, format!("db:\n  {lowercase_label}: '{}'", password.replace('\'', "''"))),
            4 => (TextContext::Unknown, format!("{{\"user\": \"a\", \"password\": {quoted_password}}}")),
            5 => (TextContext::Code, format!("{label} = {quoted_password}")),
            6 => (TextContext::Command, format!("export {label}={quoted_password}; make")),
            7 => (TextContext::Unknown, format!("<password>{}</password>", password.replace('<', "&lt;"))),
            _ => (TextContext::Prose, format!("my password is {}", password.replace(' ', ""))),
        };
        let redacted = redact_with_context(context, &text);
        for offset in 0..=password.len() - 5 {
            let substring = &password[offset..offset + 5];
            prop_assert!(!redacted.contains(substring), "password leaked in {} from {}", redacted, text);
        }
    }
}

proptest! {
    #![proptest_config(create_proptest_config(2000))]

    #[test]
    fn redaction_is_idempotent(
        selections in prop::collection::vec((0..SECRET_TEMPLATES.len(), any::<u64>()), 1..5),
        noise in "[ -~中]{0,12}",
    ) {
        let lines: Vec<_> = selections
            .iter()
            .map(|&(template_index, seed)| {
                let (template, length) = SECRET_TEMPLATES[template_index];
                insert_secret(template, &generate_random_string(seed, length))
            })
            .collect();
        let redactor = Privacy::default().create_redactor("salt");
        let redacted = redactor.redact(lines.join(&format!("\n{noise}\n")));
        prop_assert_eq!(redactor.redact(&*redacted), redacted);
    }

    #[test]
    fn strips_control_characters_from_any_mix_of_keywords_and_punctuation(parts in prop::collection::vec(prop_oneof![
        "(password|token|key|密码|Cookie|://|\\.env|sk-|Bearer |mysql -p|value|:AA|-----(BEGIN|END) PRIVATE KEY-----)",
        "[\"'=:@ \n\\\\<>é中“\0\r\x1b;|]", "[a-zA-Z0-9]{1,30}",
    ], 0..30)) {
        let redacted = redact_text(&parts.concat());
        prop_assert!(!redacted.contains(['\0', '\r', '\x1b']));
    }
}
