//! Generates the files that derive from the Rust types: the shim's TypeScript types, the settings schemas, the field
//! list of the settings card and the settings reference. `npm run build` runs it.

use std::collections::BTreeMap;
use std::fs;

use dsh_advisor_rs::config::{self, Field, FieldKind};
use dsh_advisor_rs::locale::Lang;
use dsh_advisor_rs::{cli, profile, protocol};
use ts_rs::{TS, TypeVisitor};

/// Collects the TypeScript declarations of the visited types and of their transitive dependencies.
#[derive(Default)]
struct DeclarationCollector {
    options: ts_rs::Config,
    declarations_by_name: BTreeMap<String, String>,
}

impl TypeVisitor for DeclarationCollector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && !self.declarations_by_name.contains_key(&T::ident(&self.options)) {
            self.declarations_by_name.insert(T::ident(&self.options), format!("export {}\n", T::decl(&self.options)));
            T::visit_dependencies(self);
        }
    }
}

fn generate_protocol_types() -> String {
    let mut collector = DeclarationCollector::default();
    collector.visit::<protocol::HostConfig>();
    collector.visit::<protocol::ConfigUpdate>();
    collector.visit::<protocol::Event>();
    collector.visit::<protocol::Effect>();
    collector.visit::<cli::CliArguments>();
    collector.visit::<cli::SystemRequest>();
    collector.visit::<cli::SystemResponse>();
    collector.visit::<config::Field>();
    collector.visit::<config::ValidatedConfig>();
    collector.visit::<profile::save::SaveRequest>();
    collector.visit::<profile::save::SaveResponse>();
    let source: String = collector.declarations_by_name.into_values().collect();
    let lines: Vec<&str> = source.lines().map(str::trim_end).collect();
    format!("// Generated from the Rust types by `npm run build`.\n\n{}\n", lines.join("\n"))
}

/// Formats `field` as a row of the Markdown table in the settings reference.
fn format_table_row(field: &Field) -> String {
    let choices = field.choices.iter().map(|choice| format!("`{choice}`")).collect::<Vec<_>>().join(", ");
    let allowed_values = match (field.kind, field.min, field.max) {
        (FieldKind::Switch, ..) => "`true`, `false`".into(),
        (FieldKind::Number, Some(min), Some(max)) => format!("{min} to {max}"),
        (FieldKind::Number, ..) => "a number".into(),
        (FieldKind::Text | FieldKind::LongText, ..) => "text".into(),
        (FieldKind::Choice, ..) => choices,
        (FieldKind::Choices, ..) => format!("a list of {choices}"),
        (FieldKind::Lines, ..) => "a list of texts".into(),
        (FieldKind::Routes, ..) => "a list of `{provider, model, effort?}`".into(),
        (FieldKind::ChoiceMap, ..) => format!("for each tool, {choices}"),
        (FieldKind::Prices, ..) => "for each route, `{input, output, cacheRead?, cacheWrite?}`".into(),
    };
    let default_value = if field.default.is_null() {
        "not set".into()
    } else {
        format!("`{}`", field.default).replace('"', "").replace(',', ", ")
    };
    let get_locale_text = |kind: &str| Lang::En.get_text(&format!("ui.{kind}.{}", field.path));
    format!(
        "| `{}` | {default_value} | {allowed_values} | {}. {} |\n",
        field.path,
        get_locale_text("label"),
        get_locale_text("help")
    )
}

fn main() -> std::io::Result<()> {
    let fields = config::list_fields();
    fs::write("src/config/schema.json", format!("{}\n", *config::SCHEMA))?;
    fs::write("js-shim/generated/protocol.ts", generate_protocol_types())?;
    fs::write("js-shim/generated/schema.json", format!("{}\n", config::build_host_schema()))?;
    fs::write("js-shim/generated/fields.json", serde_json::to_string(&fields)? + "\n")?;

    const TABLE_MARKER: &str = "<!-- The table is generated from src/config/settings.rs and locale/en.json. -->\n";
    let page = fs::read_to_string("docs/settings.md")?;
    let rows: String = fields.iter().map(format_table_row).collect();
    let preamble = page.split(TABLE_MARKER).next().unwrap_or("");
    fs::write(
        "docs/settings.md",
        format!("{preamble}{TABLE_MARKER}\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n{rows}"),
    )
}
