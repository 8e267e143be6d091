//! Detects secrets by their format: vendor keys, private keys, and credentials in URLs, cookies and command lines.

use super::byte_scan::{
    count_leading, count_trailing, is_base64_byte, is_identifier_byte, is_word_start, take_leading,
};
use super::labeled_values::is_placeholder_value;
use super::lexical::{is_random, is_word_like};
use super::secret_match::{MAX_LOOKAHEAD_BYTES, SecretMatch};
use crate::regexes::pattern;
use crate::text::is_in_word_list;

/// The maximum distance between two body lines of a PEM block, or between a marker and the nearest body line.
const MAX_PEM_GAP_BYTES: usize = 160;
const MIN_PEM_LINE_BYTES: usize = 20;

/// Each row is `(prefix, kind, min_body_bytes)`, where the body is the text after `prefix`. A prefix identifies a key
/// that is too short or too regular for the high-entropy detector, reliably enough to redact it wherever it recurs.
#[rustfmt::skip]
pub(super) const VENDOR_KEYS: &[(&str, &str, usize)] = &[
    // Model vendors. `sk-` also covers DeepSeek, Moonshot, DashScope, SiliconFlow, OpenRouter and Anthropic.
    ("sk-", "api-key", 16), ("gsk_", "api-key", 20), ("xai-", "api-key", 20), ("pplx-", "api-key", 20),
    ("r8_", "api-key", 20), ("hf_", "api-key", 20), ("nvapi-", "api-key", 20), ("tvly-", "api-key", 20),
    ("lsv2_", "api-key", 20), ("pcsk_", "api-key", 20), ("bce-v3/", "api-key", 20), ("ms-", "api-key", 36),
    // Cloud providers: AWS, Google, Alibaba, Tencent, Volcengine, Baidu, JD, DigitalOcean, Databricks, Vault, Supabase.
    ("AKIA", "cloud-key", 16), ("ASIA", "cloud-key", 16), ("AIza", "cloud-key", 30), ("ya29.", "cloud-key", 20),
    ("GOCSPX-", "cloud-key", 20), ("LTAI", "cloud-key", 12), ("AKID", "cloud-key", 13), ("AKLT", "cloud-key", 16),
    ("ALTAK", "cloud-key", 16), ("JDC_", "cloud-key", 24), ("dop_v1_", "cloud-key", 20), ("dapi", "cloud-key", 32),
    ("hvs.", "cloud-key", 20), ("sbp_", "cloud-key", 20), ("sb_secret_", "cloud-key", 16),
    // Code hosts and registries.
    ("ghp_", "token", 20), ("gho_", "token", 20), ("ghu_", "token", 20), ("ghs_", "token", 20), ("ghr_", "token", 20),
    ("github_pat_", "token", 20), ("glpat-", "token", 16), ("glrt-", "token", 16), ("gldt-", "token", 16),
    ("npm_", "token", 30), ("pypi-", "token", 40), ("dckr_pat_", "token", 16), ("rubygems_", "token", 30),
    ("ATATT", "token", 30),
    // Services.
    ("xoxb-", "token", 16), ("xoxp-", "token", 16), ("xoxa-", "token", 16), ("xoxr-", "token", 16),
    ("xoxs-", "token", 16), ("xoxc-", "token", 16), ("xapp-", "token", 16), ("sk_live_", "api-key", 16),
    ("sk_test_", "api-key", 16), ("rk_live_", "api-key", 16), ("whsec_", "api-key", 16), ("SG.", "api-key", 30),
    ("shpat_", "token", 20), ("shpss_", "token", 20), ("sq0atp-", "token", 20), ("sq0csp-", "token", 20),
    ("lin_api_", "token", 20), ("ntn_", "token", 30), ("figd_", "token", 30), ("PMAK-", "token", 30),
    ("sntrys_", "token", 30), ("glsa_", "token", 30), ("dp.pt.", "token", 30), ("tskey-", "token", 20),
    ("key-", "api-key", 32), ("AGE-SECRET-KEY-", "private-key", 30), ("eyJ", "jwt", 24),
    // Webhooks, whose URL is the credential.
    ("hooks.slack.com/services/", "webhook", 20), ("discord.com/api/webhooks/", "webhook", 20),
    ("/open-apis/bot/v2/hook/", "webhook", 20),
];

/// Each row is `(program, flag)`: `program` takes a password after `flag`.
#[rustfmt::skip]
pub(super) const PASSWORD_FLAGS: &[(&str, &str)] = &[
    ("mysql", " -p"), ("mariadb", " -p"), ("sshpass", " -p"), (" login ", " -p "), ("mongo", " -p "),
    ("redis-cli", " -a "), ("sqlcmd", " -P "), ("curl ", " -u "), ("curl ", " --user "),
];

fn is_key_byte(byte: u8) -> bool {
    is_identifier_byte(byte) || byte == b'.'
}

/// Returns the key at `prefix_start` in `text`, if it has the format `VENDOR_KEYS[row_index]`.
pub(super) fn find_vendor_key(text: &str, prefix_start: usize, row_index: usize) -> Option<SecretMatch> {
    let (prefix, kind, min_body_bytes) = VENDOR_KEYS[row_index];
    let remainder = text[prefix_start..].strip_prefix(prefix)?;
    let is_webhook = kind == "webhook";
    if !is_webhook && !is_word_start(text, prefix_start) {
        return None;
    }
    let allows_dots = prefix.ends_with('.') || kind == "jwt";
    let is_body_byte =
        |byte| is_identifier_byte(byte) || (allows_dots && byte == b'.') || (prefix.ends_with('/') && byte == b'/');
    // The first 96 bytes are enough to classify the body.
    let sample = take_leading(remainder, 96, is_body_byte).trim_end_matches('.');
    if !is_random(sample, min_body_bytes)
        || sample.split(['-', '_']).max_by_key(|segment| segment.len()).is_some_and(is_word_like)
    {
        return None;
    }
    let body_start = prefix_start + prefix.len();
    let body_length = take_leading(remainder, usize::MAX, is_body_byte).trim_end_matches('.').len();
    let start = if is_webhook { body_start } else { prefix_start };
    Some(SecretMatch::new_global(start..body_start + body_length, kind))
}

/// Returns the unprefixed two-part key whose delimiter is at `delimiter_offset`: Zhipu's `hex.letters` or Telegram's
/// `digits:AA…`.
pub(super) fn find_two_part_key(text: &str, delimiter_offset: usize) -> Option<SecretMatch> {
    let left = &text[..delimiter_offset];
    let right = &text[delimiter_offset + 1..];
    let (id_length, secret_length) = if text.as_bytes()[delimiter_offset] == b':' {
        let id_length = count_trailing(left, 12, |byte| byte.is_ascii_digit());
        if id_length < 8 {
            return None;
        }
        let secret_length = count_leading(right, 64, is_identifier_byte);
        if secret_length < 33 {
            return None;
        }
        (id_length, secret_length)
    } else {
        let id_length = count_trailing(left, 33, |byte| byte.is_ascii_hexdigit());
        if id_length != 32 {
            return None;
        }
        let secret_length = count_leading(right, 17, |byte| byte.is_ascii_alphanumeric());
        if secret_length != 16 {
            return None;
        }
        (id_length, secret_length)
    };
    let range = delimiter_offset - id_length..delimiter_offset + 1 + secret_length;
    is_random(&right[..secret_length], 16).then(|| SecretMatch::new_global(range, "api-key"))
}

/// Appends to `matches` the body of the PEM block whose `BEGIN` or `END` marker ends at `marker_end`. Body lines may
/// have any prefix, and the other marker may be missing. No body line before `min_offset` is read.
pub(super) fn find_private_key(text: &str, marker_end: usize, min_offset: usize, matches: &mut Vec<SecretMatch>) {
    let window_start = marker_end.saturating_sub(48);
    let window = &text.as_bytes()[window_start..marker_end];
    let find_last = |needle: &[u8]| memchr::memmem::rfind(window, needle);
    if find_last(b"BEGIN ") > find_last(b"END ") {
        scan_pem_body_forward(text, marker_end, matches);
    } else if let Some(marker_offset) = find_last(b"-----END ") {
        scan_pem_body_backward(text, window_start + marker_offset, min_offset, matches);
    }
}

/// Appends to `matches` the PEM body lines that follow `body_start`, and the text between them.
fn scan_pem_body_forward(text: &str, body_start: usize, matches: &mut Vec<SecretMatch>) {
    let bytes = text.as_bytes();
    let initial_count = matches.len();
    let mut cursor = body_start;
    let mut matched_end = body_start;
    while cursor < text.len() && cursor - matched_end <= MAX_PEM_GAP_BYTES {
        if bytes[cursor..].starts_with(b"-----END") {
            // The last body line can be shorter than `MIN_PEM_LINE_BYTES`.
            if matches.len() > initial_count {
                matches.push(SecretMatch::new_local(matched_end..cursor, "private-key"));
            }
            break;
        }
        let length = bytes[cursor..].iter().take_while(|&&byte| is_base64_byte(byte)).count();
        if length > 0 && is_random(&text[cursor..cursor + length], MIN_PEM_LINE_BYTES) {
            if matches.len() > initial_count {
                matches.push(SecretMatch::new_local(matched_end..cursor, "private-key"));
            }
            matches.push(SecretMatch::new_global(cursor..cursor + length, "private-key"));
            matched_end = cursor + length;
        }
        cursor += if bytes[cursor] == b'\\' { 2 } else { length.max(1) };
    }
}

/// Appends to `matches` the PEM body lines in `min_offset..body_end`, last line first, and the text after each.
fn scan_pem_body_backward(text: &str, body_end: usize, min_offset: usize, matches: &mut Vec<SecretMatch>) {
    let mut cursor = body_end;
    let mut matched_start = body_end;
    while cursor > min_offset && matched_start - cursor <= MAX_PEM_GAP_BYTES {
        let length = text.as_bytes()[min_offset..cursor].iter().rev().take_while(|&&byte| is_base64_byte(byte)).count();
        if length > 0 && is_random(&text[cursor - length..cursor], MIN_PEM_LINE_BYTES) {
            matches.push(SecretMatch::new_global(cursor - length..cursor, "private-key"));
            matches.push(SecretMatch::new_local(cursor..matched_start, "private-key"));
            matched_start = cursor - length;
        }
        cursor -= length.max(1);
    }
}

/// Returns the credential in `user:password@host` or `token@host`. `authority_start` is the offset after `://`.
pub(super) fn find_url_credential(text: &str, authority_start: usize) -> Option<SecretMatch> {
    let remainder = &text[authority_start..];
    memchr::memchr(b'@', &remainder.as_bytes()[..remainder.len().min(MAX_LOOKAHEAD_BYTES)])?;
    let url =
        take_leading(remainder, MAX_LOOKAHEAD_BYTES, |byte| byte.is_ascii_graphic() && !b"\"'`<>".contains(&byte));
    let first_at_sign = url.find('@')?;
    let authority_length =
        first_at_sign + count_leading(&url[first_at_sign..], MAX_LOOKAHEAD_BYTES, |byte| !b"/?,".contains(&byte));
    let userinfo = &url[..url[..authority_length].rfind('@')?];
    let userinfo_end = authority_start + userinfo.len();
    let (user, password) = userinfo.split_once(':').unwrap_or((userinfo, ""));
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()));
    if user.contains('/') || is_port {
        return None;
    }
    // Git hosting services accept a token as the user name, with any password or none.
    if is_random(user, 16) {
        return Some(SecretMatch::new_global(authority_start..userinfo_end, "token"));
    }
    if is_placeholder_value(password) {
        return None;
    }
    Some(SecretMatch::new_global(authority_start + user.len() + 1..userinfo_end, "password"))
}

/// Returns the token at `token_start`, which is the offset after `Bearer ` or `Basic `.
pub(super) fn find_authorization_token(text: &str, token_start: usize) -> Option<SecretMatch> {
    let is_token_byte = |byte| is_key_byte(byte) || is_base64_byte(byte) || byte == b'~';
    let remainder = &text[token_start..];
    if !is_random(take_leading(remainder, MAX_LOOKAHEAD_BYTES, is_token_byte), 12) {
        return None;
    }
    let token_end = token_start + count_leading(remainder, usize::MAX, is_token_byte);
    Some(SecretMatch::new_global(token_start..token_end, "token"))
}

/// Appends to `matches` the secret values of the `Cookie:` or `Set-Cookie:` header whose name ends at
/// `header_name_end`. Returns the end offset of the header.
pub(super) fn find_cookie_values(text: &str, header_name_end: usize, matches: &mut Vec<SecretMatch>) -> usize {
    let mut cursor = header_name_end + count_leading(&text[header_name_end..], 8, |byte| b"\"'\\:= ".contains(&byte));
    while cursor > header_name_end {
        let name = take_leading(&text[cursor..], 64, is_key_byte);
        if name.is_empty() || !text[cursor + name.len()..].starts_with('=') {
            break;
        }
        let value_start = cursor + name.len() + 1;
        let value =
            take_leading(&text[value_start..], 4096, |byte| byte.is_ascii_graphic() && !b";\"'\\`".contains(&byte));
        let value_end = value_start + value.len();
        if is_random(value, 8) && !is_placeholder_value(value) && !is_in_word_list(name, "path domain expires max-age")
        {
            matches.push(SecretMatch::new_global(value_start..value_end, "cookie"));
        }
        cursor = value_end + count_leading(&text[value_end..], 3, |byte| b"; ".contains(&byte));
    }
    cursor
}

/// Returns the password argument of the program `PASSWORD_FLAGS[row_index]`, whose name is at `program_start`.
pub(super) fn find_flag_password(text: &str, program_start: usize, row_index: usize) -> Option<SecretMatch> {
    let (_, flag) = PASSWORD_FLAGS[row_index];
    memchr::memchr(b'-', &text.as_bytes()[program_start..text.len().min(program_start + MAX_LOOKAHEAD_BYTES)])?;
    let command =
        take_leading(&text[program_start..], MAX_LOOKAHEAD_BYTES, |byte| !matches!(byte, b'\n' | b'|' | b';'));
    let mut start = program_start + command.split("&&").next()?.find(flag)? + flag.len();
    // Skip a space only for `sshpass`: `mysql -p name` prompts for the password and opens the database `name`.
    if command.starts_with("sshpass") && text[start..].starts_with(' ') {
        start += 1;
    }
    let quote = text[start..].bytes().next().filter(|byte| b"\"'".contains(byte));
    if quote.is_some() {
        start += 1;
    }
    let is_value_byte = |byte: u8| match quote {
        Some(quote) => byte != quote && byte != b'\n',
        None => byte > b' ' && !b"\"'`".contains(&byte),
    };
    let end = start + count_leading(&text[start..], MAX_LOOKAHEAD_BYTES, is_value_byte);
    if flag.contains("-u") {
        start += text[start..end].find(':')? + 1;
    }
    let value = &text[start..end];
    let is_port_mapping = value.contains(':') && value.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    if is_placeholder_value(value) || is_port_mapping || value.starts_with('-') {
        return None;
    }
    Some(SecretMatch::new_global(start..end, "password"))
}

/// Returns the password that is piped into `sudo -S` or `--password-stdin`, where the option ends at `option_end`.
pub(super) fn find_piped_password(text: &str, option_end: usize) -> Option<SecretMatch> {
    let line_start = option_end - count_trailing(&text[..option_end], 200, |byte| byte.is_ascii() && byte != b'\n');
    let pipeline_pattern =
        pattern!(r#"\b(?:echo|printf) (?:-n )?(?:'([^']+)'|"([^"]+)"|(\S+)) *\| *(?:sudo .*-S |.*--password-stdin)$"#);
    let value = pipeline_pattern.captures(&text[line_start..option_end])?.iter().skip(1).flatten().next()?;
    if is_placeholder_value(value.as_str()) {
        return None;
    }
    Some(SecretMatch::new_global(line_start + value.start()..line_start + value.end(), "password"))
}
