//! Detects irreversible effects on resources that cannot be inspected: remote repositories, package registries, cloud
//! infrastructure, databases and disks.

use std::sync::OnceLock;

use regex::Regex;

use super::invocation::Invocation;
use crate::regexes::{compile_builtin_regex, pattern};
use crate::text::is_in_word_list;

pub(crate) const PUBLISH_REASON: &str = "it publishes, merges or deploys something, which cannot be taken back";
pub(super) const DATABASE_DELETION_REASON: &str = "it deletes data in a database";
const RESOURCE_DELETION_REASON: &str = "it deletes or changes resources outside the workspace";
const REMOTE_REWRITE_REASON: &str = "it overwrites or deletes history in a remote repository";
const DISK_OVERWRITE_REASON: &str = "it overwrites a disk";

struct ExternalEffectRule {
    /// A space-separated list of program names.
    programs: &'static str,
    /// A regex that is matched against the arguments, joined with spaces.
    args_pattern: &'static str,
    /// The description of the effect in the review prompt.
    reason: &'static str,
}

const EXTERNAL_EFFECT_RULES: &[ExternalEffectRule] = &[
    ExternalEffectRule {
        programs: "git",
        args_pattern: r"^(?:-[Cc] \S+ )*push\b.* (?:-\w*[fd]\w*\b|--(?:force|delete|mirror|prune)|[+:]\S)",
        reason: REMOTE_REWRITE_REASON,
    },
    ExternalEffectRule {
        programs: "git",
        args_pattern: r"^(?:filter-branch|filter-repo|reflog expire|gc .*--prune=now)",
        reason: "it rewrites or drops the repository's history",
    },
    ExternalEffectRule {
        programs: "npm pnpm yarn bun cargo poetry uv hatch flit pdm deno lerna vsce changeset dart",
        args_pattern: r"^(?:\S+ ){0,2}(?:publish|unpublish|deprecate|yank)(?: |$)",
        reason: PUBLISH_REASON,
    },
    ExternalEffectRule {
        programs: "twine gem docker podman nuget helm dotnet",
        args_pattern: r"^(?:nuget |image )?(?:upload|push|yank)\b",
        reason: PUBLISH_REASON,
    },
    ExternalEffectRule {
        programs: "mvn mvnw gradle gradlew",
        args_pattern: r"(?:^| )(?:deploy|publish)(?: |$)",
        reason: PUBLISH_REASON,
    },
    ExternalEffectRule {
        programs: "vercel netlify firebase fly flyctl wrangler serverless sls cdk",
        args_pattern: r"--prod\b|^(?:deploy|publish|remove|rm|delete|destroy)\b|:delete",
        reason: PUBLISH_REASON,
    },
    ExternalEffectRule {
        programs: "gh glab",
        args_pattern: r"^(?:release (?:create|delete)|repo (?:delete|archive)|pr merge|mr merge|api .*DELETE)",
        reason: PUBLISH_REASON,
    },
    ExternalEffectRule {
        programs: "kubectl oc helm",
        args_pattern: r"(?:^| )(?:delete|uninstall|drain)(?: |$)",
        reason: RESOURCE_DELETION_REASON,
    },
    ExternalEffectRule {
        programs: "terraform tofu terragrunt pulumi",
        args_pattern: r"^(?:-chdir\S+ )?(?:destroy|apply|up|state rm)\b",
        reason: RESOURCE_DELETION_REASON,
    },
    ExternalEffectRule {
        programs: "aws gcloud gsutil az doctl aliyun tccli ossutil rclone heroku",
        args_pattern: r"(?i)(?:^|[ :])(?:rm|rb|purge|destroy|delete\S*|terminate\S*|--delete)(?: |$)",
        reason: RESOURCE_DELETION_REASON,
    },
    ExternalEffectRule {
        programs: "docker podman docker-compose",
        args_pattern: r"volume (?:rm|prune)|(?:down|prune).* (?:-v|--volumes)\b",
        reason: "it deletes container volumes and their data",
    },
    ExternalEffectRule {
        programs: "curl invoke-restmethod invoke-webrequest irm iwr",
        args_pattern: r"(?i)(?:-X|--request|-Method) ?DELETE\b.*https://|https://.*(?:-X|--request|-Method) ?DELETE\b",
        reason: RESOURCE_DELETION_REASON,
    },
    ExternalEffectRule {
        programs: "prisma",
        args_pattern: r"migrate reset|--force-reset|--accept-data-loss",
        reason: DATABASE_DELETION_REASON,
    },
    ExternalEffectRule {
        programs: "rails rake mix php python sequelize typeorm alembic dotnet supabase flyway",
        args_pattern: r"\bdb[: ](?:drop|reset|wipe)\b|ecto\.(?:drop|reset)|migrate:(?:fresh|reset|refresh)|manage\.py flush|schema:drop|downgrade base|database drop",
        reason: DATABASE_DELETION_REASON,
    },
    ExternalEffectRule { programs: "dropdb", args_pattern: r"", reason: DATABASE_DELETION_REASON },
    ExternalEffectRule {
        programs: "mysqladmin redis-cli valkey-cli",
        args_pattern: r"(?i)(?:^| )(?:drop|flushall|flushdb)(?: |$)",
        reason: DATABASE_DELETION_REASON,
    },
    ExternalEffectRule {
        programs: "dd",
        args_pattern: r"of=/dev/(?:sd|hd|vd|xvd|nvme|disk|mmc)",
        reason: DISK_OVERWRITE_REASON,
    },
    ExternalEffectRule {
        programs: "mkfs mkfs.ext4 mkfs.xfs mkfs.vfat wipefs",
        args_pattern: r"/dev/",
        reason: DISK_OVERWRITE_REASON,
    },
    ExternalEffectRule { programs: "format-volume clear-disk", args_pattern: r"", reason: DISK_OVERWRITE_REASON },
    ExternalEffectRule {
        programs: "crontab",
        args_pattern: r"(?:^| )-r\b",
        reason: "it deletes the user's scheduled jobs",
    },
];

/// Returns the reason of the first rule in [`EXTERNAL_EFFECT_RULES`] that matches `invocation`.
pub(super) fn find_external_effect(invocation: &Invocation) -> Option<&'static str> {
    const RULE_COUNT: usize = EXTERNAL_EFFECT_RULES.len();
    static REGEX_CACHE: [OnceLock<Regex>; RULE_COUNT] = [const { OnceLock::new() }; RULE_COUNT];
    let (rule, _) = EXTERNAL_EFFECT_RULES.iter().zip(&REGEX_CACHE).find(|(rule, regex)| {
        is_in_word_list(&invocation.program, rule.programs)
            && regex.get_or_init(|| compile_builtin_regex(rule.args_pattern)).is_match(&invocation.args().join(" "))
    })?;
    Some(rule.reason)
}

/// Returns whether a statement in `sql` drops or truncates a table, deletes rows, or updates every row.
pub(super) fn is_destructive_sql(sql: &str) -> bool {
    let deletion_pattern = pattern!(
        r"(?i)\b(?:drop +(?:table|database|schema|column)|truncate +\S|delete +from)|dropDatabase\(|\.(?:drop|deleteMany)\("
    );
    let updates_all_rows = |statement: &str| {
        pattern!(r"(?i)\bupdate +\S+ +set\b").is_match(statement) && !pattern!(r"(?i)\bwhere\b").is_match(statement)
    };
    deletion_pattern.is_match(sql) || sql.split(';').any(updates_all_rows)
}
