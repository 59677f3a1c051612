from .files import TABLE_SUFFIXES as TABLE_SUFFIXES
from .files import check_output as check_output
from .files import whole_file as whole_file
from .tables import table_writer as table_writer
from .tables import write_table as write_table
