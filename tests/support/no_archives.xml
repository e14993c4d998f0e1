<federation version="1"/>
