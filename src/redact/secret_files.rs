//! Identifies secret files by their path.

use crate::text::is_in_word_list;

const SECRET_FILE_NAMES: &str = ".env .envrc .netrc _netrc .pgpass .npmrc .pypirc .git-credentials .htpasswd .dev.vars \
    id_rsa id_dsa id_ecdsa id_ed25519 credentials.json";
const SECRET_FILE_EXTENSIONS: &str = "pem key p12 pfx p8 jks keystore ppk kdbx env";

/// The path of every line-oriented secret file contains one of these substrings.
pub(super) const PATH_FRAGMENTS: &[&str] = &[
    ".env",
    "netrc",
    ".pgpass",
    ".npmrc",
    ".pypirc",
    "credentials",
    ".htpasswd",
    ".dev.vars",
    ".key",
    ".pem",
    ".ssh/",
];

/// Returns whether `path` is a `.env` or key file. Templates such as `.env.example` are excluded.
pub(crate) fn is_secret_file(path: &str) -> bool {
    // Fast path, because this runs for every argument of every command: each secret file's path contains `.` or `_`.
    if memchr::memchr2(b'.', b'_', path.as_bytes()).is_none() {
        return false;
    }
    let mut components = path.trim_end_matches([' ', '.']).rsplit(['/', '\\']);
    let file_name = components.next().unwrap_or("");
    let directory = components.next().unwrap_or("");
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    if is_in_word_list(extension, "example sample template dist pub")
        || is_in_word_list(file_name, "process.env import.meta.env deno.env")
    {
        return false;
    }
    let is_env_file = file_name.get(..5).is_some_and(|prefix| is_in_word_list(prefix, ".env. .env- .env_ .env*"));
    let is_key_file = directory == ".ssh" && !is_in_word_list(file_name, "config known_hosts")
        || directory == ".aws" && file_name == "credentials";
    is_in_word_list(file_name, SECRET_FILE_NAMES)
        || is_env_file
        || is_key_file
        || (!stem.is_empty() && is_in_word_list(extension, SECRET_FILE_EXTENSIONS))
}
