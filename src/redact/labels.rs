//! Classifies a label, such as `DB_PASSWORD_READONLY`, by whether its value is a secret.

use super::lexical::split_identifier;
use crate::text::is_in_word_list;

/// Every secret label contains one of these substrings.
#[rustfmt::skip]
pub(super) const LABEL_STEMS: &[&str] = &[
    "pass", "pwd", "secret", "token", "key", "auth", "credential", "sig", "session", "_pat", "_sk", "psk", "mnemonic", "salt",
    "密码", "密碼", "口令", "密钥", "秘钥", "令牌", "凭证", "私钥", "授权码",
];

/// The suffixes that can follow a stem in one word. A suffix that is itself a stem is matched separately.
pub(super) const STEM_SUFFIXES: &str = "word wd phrase orization s nature id";
/// After the secret keyword, these words make the label refer to metadata of the secret, as in `TOKEN_URL`.
const METADATA_WORDS: &str = "url uri file path dir name header id type kind length len size count field env var ttl \
    timeout expiry expires expiration lifetime age policy enabled required ref prefix suffix endpoint algorithm alg \
    method mode format regex pattern min max limit reset label prompt error errors provider host port user username \
    rounds version authentication encryption encoder hashers validators input login";
/// As the first word, these make the label a flag or a reference, as in `REQUIRE_PASSWORD`.
const FLAG_PREFIXES: &str =
    "require use has is enable allow show existing forgot reset generate min max no skip ask tls";
/// In code, where an identifier can contain any word, only these words may follow the secret keyword.
const CODE_QUALIFIERS: &str = "value val base data prod production dev test staging live old new hex b base str string \
    default primary backup plain raw secondary admin local";
/// The words that qualify `key` as a secret key, as opposed to a map key or a primary key.
const SECRET_KEY_QUALIFIERS: &str = "api access secret private account auth signing sign encryption encrypt master \
    license client app service subscription shared session admin consumer deploy aes hmac jwt storage write";

/// How reliably a label indicates that its value is a secret.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Confidence {
    /// Any literal value is a secret.
    High,
    /// Only a random value of at least `min_bytes` bytes is a secret.
    Low { min_bytes: usize },
}

#[derive(Clone, Copy)]
pub(super) struct LabelClass {
    pub(super) confidence: Confidence,
    /// The `kind` field of the placeholder.
    pub(super) kind: &'static str,
}

pub(super) fn has_no_lowercase(label: &str) -> bool {
    !label.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Classifies one `word` of a label. `previous_word` is empty for the first word. `is_setting` is true if the label is
/// not an identifier in code.
fn classify_word(previous_word: &str, word: &str, is_setting: bool) -> Option<LabelClass> {
    let word = word.to_ascii_lowercase();
    let has_suffix = |suffix: &str| word.ends_with(suffix);
    let get_confidence = |min_bytes| if is_setting { Confidence::High } else { Confidence::Low { min_bytes } };
    let key_qualifier = word
        .trim_end_matches('s')
        .strip_suffix("key")
        .map(|qualifier| if qualifier.is_empty() { previous_word } else { qualifier });
    let (confidence, kind) = match word.as_str() {
        _ if ["password", "passwd", "passphrase", "requirepass"].into_iter().any(has_suffix) => {
            (Confidence::High, "password")
        }
        "pass" | "pwd" if previous_word.is_empty() => (Confidence::Low { min_bytes: 8 }, "password"),
        "bypass" | "askpass" | "compass" | "oldpwd" => return None,
        "pass" | "pwd" | "psk" | "mnemonic" => (get_confidence(8), "password"),
        _ if has_suffix("pass") && is_setting => (Confidence::High, "password"),
        _ if has_suffix("secret") => (Confidence::High, "secret"),
        _ if has_suffix("token") && !is_in_word_list(previous_word, "pad eos bos unk sep cls mask stop") => {
            (get_confidence(10), "token")
        }
        _ if key_qualifier.is_some_and(|qualifier| is_in_word_list(qualifier, SECRET_KEY_QUALIFIERS)) => {
            (get_confidence(8), "api-key")
        }
        "key" if !is_in_word_list(previous_word, "public pub primary foreign cache sort partition idempotency") => {
            (Confidence::Low { min_bytes: if is_setting { 16 } else { 24 } }, "api-key")
        }
        "auth" | "authorization" | "credential" | "credentials" | "pat" | "sk" | "salt" => {
            (Confidence::Low { min_bytes: 12 }, "token")
        }
        "sig" | "signature" | "sessionid" | "jsessionid" => (Confidence::Low { min_bytes: 24 }, "token"),
        _ => return None,
    };
    Some(LabelClass { confidence, kind })
}

/// Classifies `label`, or returns `None` if it does not indicate a secret. `is_settings_context` is true if the
/// surrounding text contains only settings.
pub(super) fn classify_label(label: &str, is_settings_context: bool) -> Option<LabelClass> {
    if !label.is_ascii() {
        return Some(LabelClass { confidence: Confidence::High, kind: "password" });
    }
    let is_setting = is_settings_context || has_no_lowercase(label);
    let words: Vec<&str> = split_identifier(label).filter(|word| word.parse::<u32>().is_err()).collect();
    let mut low_confidence_class = None;
    for (index, word) in words.iter().enumerate().rev() {
        let previous_word = if index == 0 { "" } else { words[index - 1] };
        match classify_word(previous_word, word, is_setting) {
            Some(class) if index > 0 && is_in_word_list(words[0], FLAG_PREFIXES) => {
                return Some(LabelClass { confidence: Confidence::Low { min_bytes: 16 }, kind: class.kind });
            }
            Some(class) if class.confidence == Confidence::High => return Some(class),
            Some(class) => low_confidence_class = low_confidence_class.or(Some(class)),
            None if is_in_word_list(word, METADATA_WORDS)
                || !(is_setting || is_in_word_list(word, CODE_QUALIFIERS)) =>
            {
                break;
            }
            None => {}
        }
    }
    low_confidence_class
}

/// Returns whether the variable `name` contains a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    classify_label(name, true).is_some_and(|class| class.confidence == Confidence::High)
}
