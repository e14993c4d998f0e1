<?xml version="1.0" encoding="UTF-8"?>
<!-- Two made-up archives. Their tablesets are given, so planning contacts neither. -->
<federation version="1">
  <archive name="Survey" tableset="../tables.xml">
    <replica url="postgresql://reader@survey.example.org/sky"/>
  </archive>
  <archive name="XRay" tableset="../tables.xml">
    <replica url="sybase://reader@xray.example.org/sky"/>
  </archive>
</federation>
