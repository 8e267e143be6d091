//! The names of the host's tools and of the plugin's tools. Lists are space-separated.

pub(crate) const READ: &str = "read";
pub(crate) const WRITE: &str = "write";
pub(crate) const EDIT: &str = "edit";
pub(crate) const STR_REPLACE_EDITOR: &str = "str_replace_editor";
pub(crate) const APPLY_PATCH: &str = "apply_patch";
pub(crate) const GREP: &str = "grep";
pub(crate) const BASH: &str = "bash";
pub(crate) const PWSH: &str = "pwsh";
pub(crate) const TERMINAL_SEND: &str = "terminal_send";
pub(crate) const JOB_KILL: &str = "job_kill";
pub(crate) const RUN_CODE: &str = "run_code";
pub(crate) const ASK_USER_QUESTION: &str = "ask_user_question";
pub(crate) const EXIT_PLAN_MODE: &str = "exit_plan_mode";
pub(crate) const UPDATE_GOAL: &str = "update_goal";

/// The tools that return the output of a command that another call started.
pub(crate) const OUTPUT_TOOLS: &str = "job_output terminal_read user_terminal_read";
/// The tools that wait for a job or a subagent.
pub(crate) const WAITING_TOOLS: &str = "wait_agent job_list list_agents";
/// The tools that delegate work to a subagent.
pub(crate) const DELEGATING_TOOLS: &str = "subagent subagent_fork send_message workflow ralph spawn_teammate";
/// The other tools that have no side effects inside or outside the workspace.
pub(crate) const READ_ONLY_TOOLS: &str = "glob grep read_image web_search web_fetch skill todo_write get_goal create_goal update_goal \
    job_list list_agents list_subagent_models wait_agent working_directory present terminal_list schedule_list \
    list_mcp_resources list_mcp_resource_templates read_mcp_resource session_search session_trace session_event_read \
    session_event_search session_event_trace team_task_get team_task_list cordis_inspect_list cordis_inspect_query \
    job_kill interrupt_agent terminal_open terminal_close terminal_signal team_task_create team_task_update \
    load_workspace_dependencies list_host change_host lsp schedule_view list_session list_workspace user_terminal_list \
    cordis_inspect";

pub(crate) const CONSULT_ADVISOR: &str = "consult_advisor";
pub(crate) const ASK_ADVISOR: &str = "ask_advisor";
pub(crate) const ADVISOR: &str = "advisor";
pub(crate) const RECORD_ADVISOR_OUTCOME: &str = "record_advisor_outcome";

pub(crate) fn is_plugin_tool(name: &str) -> bool {
    [CONSULT_ADVISOR, ASK_ADVISOR, ADVISOR, RECORD_ADVISOR_OUTCOME].contains(&name)
}

/// Returns whether the tool `name` runs a command or returns its output.
pub(crate) fn is_shell_tool(name: &str) -> bool {
    [BASH, PWSH, TERMINAL_SEND].contains(&name) || crate::text::is_in_word_list(name, OUTPUT_TOOLS)
}
