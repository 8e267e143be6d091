//! Splits a command line into simple commands in a single pass. It parses enough of each dialect to classify a command,
//! not to execute it.

/// A script with deeper nesting is marked as incomplete.
const MAX_NESTING_DEPTH: usize = 24;
/// The placeholder in a word for the output of a substitution, a group or a block.
pub(super) const SUBSTITUTION_PLACEHOLDER: &str = "$(…)";
/// Redirection targets that are not files, in lowercase.
const NON_FILE_TARGETS: [&str; 5] = ["/dev/null", "/dev/stderr", "/dev/stdout", "$null", "nul"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Sh,
    PowerShell,
    Cmd,
}

/// The operator that terminates a command.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum ControlOperator {
    And,
    Pipe,
    /// `&`: the shell does not wait for the command.
    Background,
    /// `;`, `||` or a newline: the next command does not require this one to succeed.
    #[default]
    Sequence,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SimpleCommand {
    /// The shell words after quote removal.
    pub(super) words: Vec<String>,
    /// The first word is a string literal, which PowerShell prints and does not execute.
    pub(super) starts_quoted: bool,
    /// The targets of output redirections.
    pub(super) output_files: Vec<String>,
    /// An output redirection appends to its target instead of truncating it.
    pub(super) appends_output: bool,
    /// The sources of input redirections.
    pub(super) input_files: Vec<String>,
    /// The content of the here-document or here-string.
    pub(super) stdin_text: String,
    pub(super) operator: ControlOperator,
    /// An index into [`ParsedScript::parent_scopes`]. A `cd` is in effect until the end of its scope.
    pub(super) scope_index: usize,
    /// The command is inside a substitution, so its exit code is not that of the command line.
    pub(super) is_in_substitution: bool,
}

#[derive(Default)]
pub(super) struct ParsedScript {
    /// The commands in execution order.
    pub(super) commands: Vec<SimpleCommand>,
    /// Maps each scope index to the index of the enclosing scope.
    pub(super) parent_scopes: Vec<usize>,
    /// Part of the input was not parsed: a quote or bracket is unclosed, the nesting exceeds [`MAX_NESTING_DEPTH`], or
    /// an arithmetic or parameter expansion contains a command substitution.
    pub(super) is_incomplete: bool,
}

/// The syntactic role of a word in its command.
#[derive(Clone, Copy, Default, PartialEq)]
enum WordRole {
    #[default]
    Argument,
    OutputFile,
    HereString,
    InputFile,
    FileDescriptor,
    HeredocDelimiter,
}

#[derive(Clone, Copy, PartialEq)]
enum NestingKind {
    Substitution,
    /// A subshell, a group or a script block.
    Group,
}

/// The state of the command that is being parsed.
#[derive(Default)]
struct CommandBuilder {
    command: SimpleCommand,
    word: Option<String>,
    is_word_quoted: bool,
    word_role: WordRole,
}

/// A here-document whose body starts after the current line.
struct PendingHeredoc {
    delimiter: String,
    /// The delimiter is unquoted, so substitutions in the body are executed.
    is_expanded: bool,
    /// The index in [`ParsedScript::commands`] of the command that reads the body, once that command is complete.
    command_index: Option<usize>,
}

struct Parser<'a> {
    remaining: &'a str,
    dialect: Dialect,
    script: ParsedScript,
    nesting_depth: usize,
    substitution_depth: usize,
    pending_heredocs: Vec<PendingHeredoc>,
}

impl<'a> Parser<'a> {
    fn consume_char(&mut self) -> Option<char> {
        let character = self.remaining.chars().next()?;
        self.remaining = &self.remaining[character.len_utf8()..];
        Some(character)
    }

    /// Consumes `prefix` if the remaining input starts with it, and returns whether it did.
    fn consume_prefix(&mut self, prefix: &str) -> bool {
        let Some(remaining) = self.remaining.strip_prefix(prefix) else { return false };
        self.remaining = remaining;
        true
    }

    /// Consumes the input through `delimiter`, and returns the text before `delimiter`.
    fn consume_until(&mut self, delimiter: &str) -> &'a str {
        let split = self.remaining.split_once(delimiter);
        self.script.is_incomplete |= split.is_none();
        let (content, remaining) = split.unwrap_or((self.remaining, ""));
        self.remaining = remaining;
        content
    }

    fn get_escape_char(&self) -> char {
        match self.dialect {
            Dialect::Sh => '\\',
            Dialect::PowerShell => '`',
            Dialect::Cmd => '^',
        }
    }

    fn finish_word(&mut self, builder: &mut CommandBuilder) {
        let Some(word) = builder.word.take() else { return };
        let is_quoted = std::mem::take(&mut builder.is_word_quoted);
        match std::mem::take(&mut builder.word_role) {
            WordRole::Argument => {
                builder.command.starts_quoted |= is_quoted && builder.command.words.is_empty();
                builder.command.words.push(word);
            }
            WordRole::OutputFile if NON_FILE_TARGETS.contains(&&*word.to_lowercase()) => {}
            WordRole::OutputFile => builder.command.output_files.push(word),
            WordRole::HereString => builder.command.stdin_text = word,
            WordRole::HeredocDelimiter => {
                self.pending_heredocs.push(PendingHeredoc {
                    delimiter: word,
                    is_expanded: !is_quoted,
                    command_index: None,
                });
            }
            WordRole::InputFile => builder.command.input_files.push(word),
            WordRole::FileDescriptor => {}
        }
    }

    fn finish_command(&mut self, builder: &mut CommandBuilder, scope_index: usize, operator: ControlOperator) {
        self.finish_word(builder);
        let is_in_substitution = self.substitution_depth > 0;
        let command = SimpleCommand { operator, scope_index, is_in_substitution, ..std::mem::take(builder).command };
        let commands = &mut self.script.commands;
        if !command.words.is_empty() || !command.output_files.is_empty() {
            for heredoc in self.pending_heredocs.iter_mut().rev().take_while(|heredoc| heredoc.command_index.is_none())
            {
                heredoc.command_index = Some(commands.len());
            }
            commands.push(command);
        } else if let Some(last_command) = commands.last_mut()
            && last_command.scope_index != scope_index
            && operator != ControlOperator::Sequence
        {
            // The operator after a group applies to the last command of the group.
            last_command.operator = operator;
        }
    }

    /// Parses the commands up to `closing_char` in a new scope. Returns the text that replaces them in a word.
    fn parse_nested_commands(&mut self, parent_scope: usize, closing_char: char, kind: NestingKind) -> &'static str {
        if self.nesting_depth == MAX_NESTING_DEPTH {
            self.script.is_incomplete = true;
            self.remaining = "";
            return SUBSTITUTION_PLACEHOLDER;
        }
        let scope_index = self.script.parent_scopes.len();
        let first_command_index = self.script.commands.len();
        let substitution_increment = usize::from(kind == NestingKind::Substitution);
        self.script.parent_scopes.push(parent_scope);
        self.nesting_depth += 1;
        self.substitution_depth += substitution_increment;
        self.parse_commands(scope_index, Some(closing_char));
        self.nesting_depth -= 1;
        self.substitution_depth -= substitution_increment;
        let first_program = self.script.commands.get(first_command_index).and_then(|command| command.words.first());
        match first_program.map(String::as_str) {
            Some("mktemp" | "New-TemporaryFile") => "/tmp/made",
            Some("pwd") => "$PWD",
            _ => SUBSTITUTION_PLACEHOLDER,
        }
    }

    /// Parses the substitution or `${…}` expansion that starts with `first_char`. Returns `None` if none starts there.
    fn parse_expansion(&mut self, first_char: char, scope_index: usize) -> Option<String> {
        if self.dialect == Dialect::Cmd {
            return None;
        }
        let is_sh = self.dialect == Dialect::Sh;
        Some(match first_char {
            '$' if is_sh && self.consume_prefix("((") => {
                self.script.is_incomplete |= self.consume_until("))").contains("$(");
                "0".into()
            }
            '$' if self.consume_prefix("(") => {
                self.parse_nested_commands(scope_index, ')', NestingKind::Substitution).into()
            }
            '$' if self.consume_prefix("{") => {
                let inside = self.consume_until("}");
                self.script.is_incomplete |= inside.contains("$(") || inside.contains('`');
                format!("${{{inside}}}")
            }
            '`' if is_sh => self.parse_nested_commands(scope_index, '`', NestingKind::Substitution).into(),
            _ => return None,
        })
    }

    /// Appends to `word` the content of an interpolated string, up to `closing_char` or the end of the input.
    fn parse_interpolated_string(&mut self, scope_index: usize, closing_char: Option<char>, word: &mut String) {
        while let Some(character) = self.consume_char() {
            if Some(character) == closing_char {
                if self.dialect != Dialect::PowerShell || !self.consume_prefix("\"") {
                    return;
                }
                word.push(character);
            } else if character == self.get_escape_char() && self.dialect != Dialect::Cmd {
                let is_escapable =
                    |next_char: char| self.dialect == Dialect::PowerShell || "\"\\$`\n".contains(next_char);
                if self.remaining.starts_with(is_escapable) {
                    word.push(self.consume_char().unwrap_or(character));
                } else {
                    word.push(character);
                }
            } else {
                match self.parse_expansion(character, scope_index) {
                    Some(text) => word.push_str(&text),
                    None => word.push(character),
                }
            }
        }
        self.script.is_incomplete |= closing_char.is_some();
    }

    /// Parses `text` as the content of an interpolated string, without consuming the remaining input.
    fn interpolate_text(&mut self, text: &'a str, scope_index: usize) -> String {
        let saved_input = std::mem::replace(&mut self.remaining, text);
        let mut word = String::new();
        self.parse_interpolated_string(scope_index, None, &mut word);
        self.remaining = saved_input;
        word
    }

    fn parse_heredoc_bodies(&mut self, scope_index: usize) {
        for PendingHeredoc { delimiter, is_expanded, command_index } in std::mem::take(&mut self.pending_heredocs) {
            let body_lines = self.remaining.split_inclusive('\n').take_while(|line| line.trim() != delimiter);
            let (body, after_body) = self.remaining.split_at(body_lines.map(str::len).sum());
            self.remaining = after_body.split_once('\n').map_or("", |(_, remaining)| remaining);
            let stdin_text = if is_expanded { self.interpolate_text(body, scope_index) } else { body.into() };
            if let Some(command) = command_index.and_then(|index| self.script.commands.get_mut(index)) {
                command.stdin_text = stdin_text;
            }
        }
    }

    /// Parses the redirection operator that starts with `first_char`, and sets the role of the next word.
    fn parse_redirection(&mut self, first_char: char, builder: &mut CommandBuilder) {
        let is_descriptor = |word: &str| matches!(word.as_bytes(), [b'0'..=b'9' | b'*']);
        if !builder.is_word_quoted && builder.word.as_deref().is_some_and(is_descriptor) {
            builder.word = None;
        }
        self.finish_word(builder);
        builder.word_role = match first_char {
            '<' if self.consume_prefix("<<") => WordRole::HereString,
            '<' if self.consume_prefix("<-") || self.consume_prefix("<") => WordRole::HeredocDelimiter,
            '<' => WordRole::InputFile,
            _ if self.consume_prefix("&") => {
                if self.remaining.starts_with(|next_char: char| next_char.is_ascii_digit() || next_char == '-') {
                    WordRole::FileDescriptor
                } else {
                    WordRole::OutputFile
                }
            }
            _ => {
                builder.command.appends_output |= self.consume_prefix(">");
                self.consume_prefix("|");
                WordRole::OutputFile
            }
        };
    }

    /// Parses the string literal that starts with `first_char`. Returns `None` if none starts there.
    fn parse_string_literal(&mut self, first_char: char, scope_index: usize) -> Option<String> {
        let is_powershell = self.dialect == Dialect::PowerShell;
        let mut word = String::new();
        match first_char {
            '"' => self.parse_interpolated_string(scope_index, Some('"'), &mut word),
            '\'' if self.dialect != Dialect::Cmd => word.push_str(self.consume_until("'")),
            '$' if self.dialect == Dialect::Sh && self.consume_prefix("'") => {
                while let Some(character) = self.consume_char()
                    && character != '\''
                {
                    word.extend(if character == '\\' { self.consume_char() } else { Some(character) });
                }
            }
            '@' if is_powershell && self.consume_prefix("'") => word.push_str(self.consume_until("\n'@")),
            '@' if is_powershell && self.consume_prefix("\"") => {
                let text = self.consume_until("\n\"@");
                word = self.interpolate_text(text, scope_index);
            }
            _ => return None,
        }
        Some(word)
    }

    /// Parses the control operator that starts with `first_char`.
    fn parse_control_operator(&mut self, first_char: char) -> ControlOperator {
        match first_char {
            '&' if self.consume_prefix("&") => ControlOperator::And,
            '&' if self.dialect != Dialect::Cmd => ControlOperator::Background,
            '|' if !self.consume_prefix("|") => {
                // `|&` is a pipe that includes stderr.
                self.consume_prefix("&");
                ControlOperator::Pipe
            }
            _ => ControlOperator::Sequence,
        }
    }

    /// Parses commands up to `closing_char` or the end of the input.
    fn parse_commands(&mut self, scope_index: usize, closing_char: Option<char>) {
        let is_sh = self.dialect == Dialect::Sh;
        let is_powershell = self.dialect == Dialect::PowerShell;
        let mut builder = CommandBuilder::default();
        while let Some(character) = self.consume_char() {
            if Some(character) == closing_char {
                self.finish_command(&mut builder, scope_index, ControlOperator::Sequence);
                return;
            }
            let is_command_start = builder.word.is_none() && builder.command.words.is_empty();
            // `None` is a word separator.
            let word_fragment = match character {
                ' ' | '\t' | '\r' => None,
                ',' if is_powershell => None,
                '#' if builder.word.is_none() && self.dialect != Dialect::Cmd => {
                    self.remaining = self.remaining.trim_start_matches(|next_char| next_char != '\n');
                    continue;
                }
                '<' if is_powershell && self.consume_prefix("#") => {
                    self.consume_until("#>");
                    continue;
                }
                '<' | '>' if is_sh && self.consume_prefix("(") => {
                    Some(self.parse_nested_commands(scope_index, ')', NestingKind::Substitution).into())
                }
                '<' | '>' => {
                    self.parse_redirection(character, &mut builder);
                    continue;
                }
                '&' if self.remaining.starts_with('>') => None,
                '&' if is_powershell && is_command_start && !self.remaining.starts_with('&') => {
                    builder.command.words.push("&".into());
                    continue;
                }
                '&' | '|' | ';' | '\n' | ')' => {
                    let operator = self.parse_control_operator(character);
                    self.finish_command(&mut builder, scope_index, operator);
                    if character == '\n' {
                        self.parse_heredoc_bodies(scope_index);
                    }
                    continue;
                }
                '(' if is_command_start && !is_powershell => {
                    self.parse_nested_commands(scope_index, ')', NestingKind::Group);
                    continue;
                }
                '(' => {
                    let kind = if is_powershell { NestingKind::Substitution } else { NestingKind::Group };
                    Some(self.parse_nested_commands(scope_index, ')', kind).into())
                }
                '{' if is_powershell => Some(self.parse_nested_commands(scope_index, '}', NestingKind::Group).into()),
                _ if character == self.get_escape_char() => match self.consume_char() {
                    Some('\n') | None => continue,
                    Some(escaped_char) => {
                        builder.is_word_quoted |= is_sh;
                        Some(escaped_char.to_string())
                    }
                },
                _ => {
                    if let Some(text) = self.parse_string_literal(character, scope_index) {
                        builder.is_word_quoted |= builder.word.is_none();
                        Some(text)
                    } else if let Some(text) = self.parse_expansion(character, scope_index) {
                        Some(text)
                    } else {
                        builder.word.get_or_insert_default().push(character);
                        continue;
                    }
                }
            };
            match word_fragment {
                Some(text) => builder.word.get_or_insert_default().push_str(&text),
                None => self.finish_word(&mut builder),
            }
        }
        self.script.is_incomplete |= closing_char.is_some();
        self.finish_command(&mut builder, scope_index, ControlOperator::Sequence);
    }
}

pub(super) fn parse_script(command_line: &str, dialect: Dialect) -> ParsedScript {
    let mut parser = Parser {
        remaining: command_line,
        dialect,
        script: ParsedScript { parent_scopes: vec![0], ..ParsedScript::default() },
        nesting_depth: 0,
        substitution_depth: 0,
        pending_heredocs: Vec::new(),
    };
    parser.parse_commands(0, None);
    parser.script
}
