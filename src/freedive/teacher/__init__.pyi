from .asking import Teacher as Teacher
from .asking import Teaches as Teaches
from .chat import ChatTeacher as ChatTeacher
from .choosing import choose_rows as choose_rows
from .choosing import most_needed as most_needed
from .question import Question as Question
from .question import Reply as Reply
