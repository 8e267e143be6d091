//! The input of the CLI, which the shim parses.

use crate::locale::Lang;
use crate::protocol::incoming;

incoming! {
    /// The command line and the process environment. Every path is absolute.
    pub struct CliArguments {
        pub positionals: Vec<String>,
        /// The second positional argument, resolved as a path.
        pub input_path: Option<String>,
        pub profile_name: Option<String>,
        pub dsh_home: String,
        /// The installation directory of the desktop app.
        pub app_directory: Option<String>,
        /// A path, or a program name to look up in `PATH`.
        pub dsh_executable: Option<String>,
        pub provider: Option<String>,
        pub model: Option<String>,
        pub assume_yes: bool,
        pub dry_run: bool,
        pub output_json: bool,
        /// `--check`: the exit code of `report` reflects the outcome of the last turn.
        pub check_outcome: bool,
        pub show_help: bool,
        pub working_directory: String,
        /// The root of the npm package that contains this command.
        pub package_directory: String,
        pub user_home: String,
        /// `%LOCALAPPDATA%`, which is set on Windows.
        pub local_app_data: Option<String>,
        #[cfg_attr(feature = "generate", ts(as = "String"))]
        pub lang: Lang,
    }
}
