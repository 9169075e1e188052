/* The user's command as it is run with shmstore off, and with it on. */
#ifndef TOOLS_COMPARE_LAUNCH_LINE_H
#define TOOLS_COMPARE_LAUNCH_LINE_H

enum setting_of_run {
    OFF,
    ON,
    SETTINGS
};

static inline const char *name_of_setting(enum setting_of_run setting)
{
    return setting == ON ? "on" : "off";
}

/* Both lists end with NULL. */
struct launch_line {
    char **words;
    char **environment;
};

/* Ends the program if the probe or the loader cannot be used. */
void launch_lines_prepare(char *const *command, struct launch_line lines[SETTINGS]);

#endif
