"""The name and version of everything that users store. Each old version must go on opening."""

JSON_OUTPUT_VERSION = 1
RUN_FORMAT, RUN_VERSION = "stgs_lab.run", 1
STUDY_FORMAT, STUDY_VERSION = "stgs_lab.study", 1
STUDY_REPORT_FORMAT, STUDY_REPORT_VERSION = "stgs_lab.study-report", 1
RUNS_TABLE_VERSION = 1
GRID_VERSION = 1
