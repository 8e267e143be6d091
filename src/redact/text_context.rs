//! Classifies the source of a text, which determines how the labels in it are interpreted.

use crate::paths::get_base_name;
use crate::text::is_in_word_list;

const CODE_EXTENSIONS: &str = "rs js cjs mjs jsx ts mts cts tsx vue svelte py pyi go java kt scala cs c h cc cpp hpp \
    rb php swift dart lua ex exs css scss lock sum";
const SETTINGS_EXTENSIONS: &str = "ini cfg cnf conf config properties toml yml yaml tfvars s3cfg";
/// Package manifests and lockfiles, which are classified as code regardless of their extension.
const MANIFEST_FILE_NAMES: &str = "package.json package-lock.json pnpm-lock.yaml cargo.toml requirements.txt";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TextContext {
    /// Output of any type. Only the syntax of a line distinguishes a setting from code.
    #[default]
    Unknown,
    /// Source code, in which only a literal can be a secret.
    Code,
    /// A command line, in which a value ends at the end of its argument.
    Command,
    /// Natural-language text from the user.
    Prose,
    /// Environment variables or a configuration file, in which a value is the rest of its line, whatever its format.
    Settings,
    /// Output that may contain lines of a secret file, or the unlabeled value of a secret variable.
    Sensitive,
}

impl TextContext {
    /// Returns the context for the content of the file at `path`, based on its name and extension.
    pub fn from_path(path: &str) -> Self {
        let file_name = get_base_name(path);
        let extension = file_name.rsplit_once('.').map_or("", |(_, extension)| extension);
        if is_in_word_list(file_name, MANIFEST_FILE_NAMES) || is_in_word_list(extension, CODE_EXTENSIONS) {
            Self::Code
        } else if is_in_word_list(extension, SETTINGS_EXTENSIONS) {
            Self::Settings
        } else {
            Self::Unknown
        }
    }
}
